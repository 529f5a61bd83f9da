"""The flags of `sglang serve` and sglang.launch_server, for language models.

They are those of ServerArgs.add_cli_args in sglang/srt/server_args.py of release 1.0. The part of
each list after a blank line is what releases 0.4 and 0.5 had besides.
"""

from sbatchlint.launch.servers.server import Server, ServerRole

SERVER = Server(
    roles={
        ServerRole.TENSOR_SIZE: "tp-size tensor-parallel-size",
        ServerRole.PIPELINE_SIZE: "pp-size pipeline-parallel-size",
        ServerRole.REPLICAS: "dp-size data-parallel-size",
        ServerRole.SHARED_REPLICAS: "enable-dp-attention",
        ServerRole.NODES: "nnodes",
        ServerRole.USES_RAY: "use-ray",
        ServerRole.CONFIG: "config",
        ServerRole.DEVICE: "device",
        ServerRole.OBSCURES_SIZES: "-h help encoder-only elastic-ep-initial-size max-ep-size",
    },
    switches="""
        abort-on-priority-when-disabled allow-auto-truncate allow-local-media-files
        allow-private-media-hosts checkpoint-engine-wait-weights-before-ready
        checkpoint-prepare-on-startup constrained-json-disable-any-whitespace dcp-replicate-q-proj
        debug-cuda-graph delete-ckpt-after-loading disable-aiter-allreduce-fusion-in-decode
        disable-aiter-allreduce-fusion-in-prefill disable-attn-tp-gather
        disable-chunked-prefix-cache disable-cuda-graph disable-cuda-graph-padding
        disable-custom-all-reduce disable-decode-cuda-graph disable-flashinfer-autotune
        disable-flashinfer-cutlass-moe-fp4-allgather disable-hybrid-swa-memory disable-multimodal
        disable-normalize-embedding disable-overlap-schedule disable-prefill-cuda-graph
        disable-priority-preemption disable-radix-cache disable-shared-experts-fusion
        disable-tokenizer-batch-decode disaggregation-decode-enable-offload-kvcache
        disaggregation-decode-enable-radix-cache disaggregation-decode-radix-cache-prompt-only
        disaggregation-enable-kv-checksum dllm-fdfo elastic-ep-reuse-cuda-graph
        enable-adaptive-dispatch-to-encoder enable-aiter-allreduce-fusion enable-amd-monokernel
        enable-attn-tp-input-scattered enable-broadcast-mm-inputs-process enable-cache-report
        enable-cp-decode-attn-tp enable-cudagraph-gc enable-custom-logit-processor
        enable-decoder-swa-bounded-replay enable-deepseek-v4-fp4-indexer enable-dense-mlp-attn-tp
        enable-deterministic-inference enable-dp-attention
        enable-dp-attention-local-control-broadcast enable-dp-lm-head
        enable-draft-weights-cpu-backup enable-dsa-cache-layer-split enable-dsa-fp4-indexer
        enable-dsa-fused-indexer enable-dynamic-batch-tokenizer enable-dynamic-chunking
        enable-elastic-expert-backup enable-encoder-swa-bounded-replay enable-eplb
        enable-flashindexer enable-flashmla-prefill-token-packing enable-flexkv
        enable-forward-pass-metrics enable-fp32-lm-head enable-fp4-indexer
        enable-fused-moe-sum-all-reduce enable-fused-qk-norm-rope enable-hi-engram enable-hicache
        enable-hierarchical-cache enable-hisparse enable-http-worker-reuseport enable-http2
        enable-int8-mamba-checkpoint enable-kv-cache-sharding enable-layernorm-sp
        enable-layerwise-nvtx-marker enable-lean-attention enable-linear-replayssm
        enable-linear-replayssm-spec enable-linker-mla-dedup enable-lmcache enable-lora
        enable-lora-overlap-loading enable-mamba-cache-stochastic-rounding
        enable-megamoe-for-layernorm-sp enable-memory-saver enable-metrics
        enable-metrics-for-all-schedulers enable-mfu-metrics enable-mis enable-mixed-chunk
        enable-mm-global-cache enable-mscclpp enable-multi-layer-eagle enable-multimodal
        enable-nccl-nvls enable-nvidia-megakernel enable-p2p-check enable-page-major-kv-layout
        enable-paged-experts enable-pd-role-switch enable-precise-embedding-interpolation
        enable-prefill-cp enable-prefill-delayer enable-prefill-weight-versions
        enable-prefix-mm-cache enable-priority-scheduling enable-profile-cuda-graph
        enable-quant-communications enable-request-time-stats-logging enable-response-store
        enable-return-aux-hidden-states enable-return-hidden-states enable-return-indexer-topk
        enable-return-routed-experts enable-rocm-allreduce-fusion enable-scattered-sconv
        enable-session-radix-cache enable-shared-experts-attn-tp enable-single-batch-overlap
        enable-ssl-refresh enable-streaming-session enable-symm-mem enable-tf32-matmul
        enable-token-space-processor enable-tokenizer-batch-encode enable-torch-compile
        enable-torch-compile-debug-mode enable-torch-symm-mem enable-tp-lm-head-all-to-all
        enable-trace enable-two-batch-overlap enable-uniboost-gamma-ada
        enable-unified-cache-external-linker enable-unified-memory enable-w4a4-mxfp4-megamoe
        enable-waterfill enable-watermark enable-weights-cpu-backup encoder-only
        enforce-disable-flashinfer-allreduce-fusion enforce-shared-experts-fusion
        experts-shared-outer-loras export-metrics-to-file flashinfer-mla-disable-ragged grpc-mode -h
        help incremental-streaming-output inkling2-loop-share-cache is-embedding language-model-only
        language-only log-requests log-schedule-decisions lora-strict-loading
        lora-use-virtual-experts mlx-enable-sampling mm-enable-dp-encoder paged-experts-enable-disk
        ple-offload-embedding pre-warm-nccl prefill-only-disable-kv-cache quantize-and-serve
        remote-instance-weight-loader-start-seed-via-transfer-engine return-input-ids
        return-output-ids schedule-low-priority-values-first skip-server-warmup skip-tokenizer-init
        sleep-on-idle speculative-adaptive speculative-dspark-align-verify-tokens-to-graph-tier
        speculative-enable-w4a4-mxfp4-megamoe speculative-use-block-verification
        speculative-use-rejection-sampling stream-response-default-include-usage
        strip-thinking-cache trust-mm-content-hashes trust-remote-code trust-request-chat-template
        uocr-doc-split use-ray weight-loader-disable-mmap weight-loader-drop-cache-after-load
        weight-loader-prefetch-checkpoints

        collect-tokens-histogram enable-deepep-moe enable-double-sparsity enable-ep-moe
        enable-expert-distribution-metrics enable-flashinfer-mla enable-flashmla
        enable-nan-detection enable-pdmux enable-piecewise-cuda-graph keep-mm-feature-on-device
        prefill-round-robin-balance stream-output
        """,
    valued="""
        admin-api-key allowed-local-media-paths allowed-media-domains api-key asr-max-buffer-seconds
        asr-max-concurrent-sessions attention-backend attention-context-parallel-size
        attention-data-parallel-size attn-cp-size attn-dp-size base-gpu-id batch-notify-size
        bf16-gemm-backend boundary-reduction bucket-e2e-request-latency bucket-inter-token-latency
        bucket-time-to-first-token c128-page-size chat-template chunked-prefill-size
        completion-template config constrained-json-max-whitespace-cnt
        constrained-json-whitespace-pattern context-bucket context-length cp-kv-layout cp-strategy
        cpu-offload-gb crash-dump-folder cuda-graph-backend-decode cuda-graph-backend-prefill
        cuda-graph-bs-decode cuda-graph-bs-prefill cuda-graph-config cuda-graph-max-bs-decode
        cuda-graph-max-bs-prefill cuda-graph-max-seq-len-prefill cuda-graph-persistence
        cuda-graph-persistence-config cuda-graph-prefill-max-context custom-weight-loader
        data-parallel-size dcp-comm-backend dcp-size debug-tensor-dump-input-file
        debug-tensor-dump-layers debug-tensor-dump-output-folder decode-attention-backend
        decode-context-parallel-size decode-log-interval decoupled-spec-bind-endpoint
        decoupled-spec-connect-endpoints decoupled-spec-rank decoupled-spec-role
        decrypted-config-file decrypted-draft-config-file deepep-config
        deepep-dispatcher-output-dtype deepep-mode deepep-v2-mode default-chat-template-kwargs
        default-priority-value dense-dwdp-size detokenizer-worker-num device
        device-lora-eviction-policy disable-fast-image-processor disable-outlines-disk-cache
        disaggregation-bootstrap-port disaggregation-decode-allocation-policy
        disaggregation-decode-extra-slots disaggregation-decode-first-token-stream
        disaggregation-decode-host-receive-threshold disaggregation-decode-polling-interval
        disaggregation-decode-retraction-backup disaggregation-ib-device
        disaggregation-max-top-logprobs-num disaggregation-mode disaggregation-transfer-backend
        dist-init-addr dist-timeout dllm-algorithm dllm-algorithm-config download-dir dp-size
        dsa-decode-backend dsa-paged-mqa-logits-backend dsa-prefill-backend dsa-topk-backend
        dsa-triton-union dsv4-attn-backend dsv4-prefill-backend dtype dwdp-size
        dynamic-batch-tokenizer-batch-size dynamic-batch-tokenizer-batch-timeout elastic-ep-backend
        elastic-ep-initial-size elastic-ep-join-mode elastic-ep-join-rank-offset
        elastic-ep-retiree-lifecycle elastic-ep-scale-timeout enable-flashinfer-allreduce-fusion
        enable-strict-thinking encoder-bootstrap-port encoder-register-urls encoder-transfer-backend
        encoder-urls engine-info-bootstrap-port engram-config ep ep-dispatch-algorithm
        ep-num-redundant-experts ep-size eplb-algorithm eplb-min-rebalancing-utilization-threshold
        eplb-rebalance-layers-per-chunk eplb-rebalance-num-iterations
        expert-balancedness-report-mode expert-distribution-recorder-buffer-size
        expert-distribution-recorder-mode expert-parallel-size export-metrics-to-file-dir
        extra-metric-labels fastapi-root-path file-storage-path flashinfer-a2a-dispatch-type
        flashinfer-allreduce-fusion-backend flashinfer-autotune-skip-ops
        flashinfer-mxfp4-moe-precision flexkv-config-file forward-hooks
        forward-pass-metrics-ipc-name forward-pass-metrics-worker-id fp4-gemm-backend
        fp8-gemm-backend fuseep-mode gated-launch-port gc-freeze-on-idle-secs gc-threshold
        gc-warning-threshold-secs generation-tokens-buckets gpu-id-step grammar-backend grpc-port
        grpc-response-timeout-secs hf-chat-template-name hi-engram-config
        hicache-host-memory-fraction hicache-host-memory-mode hicache-io-backend hicache-mem-layout
        hicache-ratio hicache-size hicache-storage-backend hicache-storage-backend-extra-config
        hicache-storage-head-partition hicache-storage-key-scheme hicache-storage-layer-partition
        hicache-storage-prefetch-policy hicache-storage-prefetch-retry-max-attempts
        hicache-storage-prefetch-retry-poll-interval hicache-write-policy
        hierarchical-sparse-attention-extra-config hisparse-config host
        http2-initial-connection-window-size http2-max-concurrent-streams
        hybrid-cache-checkpoints-level image-processor-backend indexer-kv-cache-dtype
        init-expert-location inkling2-loop-num-passes inkling2-tool-call-author-name-mode
        int8-mamba-ckpt-size json-model-override-args kda-dwdp-size kt-cpuinfer
        kt-max-deferred-experts-per-token kt-method kt-num-gpu-experts kt-threadpool-count
        kt-weight-path kv-cache-dtype kv-canary kv-canary-real-data kv-canary-sweep-interval
        kv-events-config layernorm-sp-min-tokens limit-mm-data-per-request linear-attn-backend
        linear-attn-decode-backend linear-attn-prefill-backend linear-attn-verify-backend
        linear-replayssm-cache-len lm-head-vp-size lmcache-config-file load-balance-method
        load-format load-publish-endpoint load-snapshot-publish-interval log-level log-level-http
        log-requests-format log-requests-level log-requests-target lora-backend
        lora-drain-wait-threshold lora-eviction-policy lora-paths lora-target-modules mamba-backend
        mamba-cache-philox-rounds mamba-full-memory-ratio mamba-max-states-per-path
        mamba-radix-cache-strategy mamba-ssm-dtype mamba-track-interval max-device-loras max-ep-size
        max-host-loras max-loaded-loras max-lora-chunk-size max-lora-rank max-loras-per-batch
        max-mamba-cache-size max-prefill-tokens max-queued-requests max-running-requests
        max-running-requests-cap max-total-tokens media-url-max-file-size-mb media-url-timeout
        mem-fraction-static min-free-slots-delay mm-attention-backend mm-feature-transport
        mm-global-cache-backend mm-io-worker-num mm-preprocess-cache-size-mb mm-process-config
        mm-processor-worker-num model model-checksum model-config-parser model-impl
        model-loader-extra-config model-path modelexpress-config modelopt-checkpoint-restore-path
        modelopt-checkpoint-save-path modelopt-export-path modelopt-quant moe-a2a-backend
        moe-ascend-ops-config moe-data-parallel-size moe-dense-tp-size moe-dp-size
        moe-runner-backend monokernel-backend mooncake-ib-device msprobe-dump-config nccl-init-addr
        nccl-port nnodes node-rank num-continuous-decode-steps num-reserved-decode-tokens numa-node
        offload-group-size offload-mode offload-num-in-group offload-prefetch-step
        optimistic-prefill-attempts otlp-service-name otlp-traces-endpoint page-size
        paged-experts-host-memory-gb paged-experts-num-resident pipeline-parallel-size
        ple-offload-backend ple-offload-dir port pp-async-batch-depth pp-max-micro-batch-size
        pp-size preferred-sampling-params prefill-attention-backend prefill-decode-interval
        prefill-decode-interval-min-bs prefill-delayer-fill-ratio
        prefill-delayer-forward-passes-buckets prefill-delayer-kv-high-watermark
        prefill-delayer-max-delay-ms prefill-delayer-max-delay-passes prefill-delayer-mode
        prefill-delayer-queue-min-ratio prefill-delayer-stall-ticks
        prefill-delayer-token-usage-low-watermark prefill-delayer-ttft-ticks
        prefill-delayer-wait-seconds-buckets prefill-kv-cache-dequant-dtype prefill-max-requests
        priority-scheduling-preemption-threshold prompt-tokens-buckets qsa-indexer-dtype
        quantization quantization-param-path radix-cache-backend radix-eviction-policy
        radix-eviction-policy-config random-seed reasoning-parser
        remote-instance-weight-loader-backend remote-instance-weight-loader-seed-instance-ip
        remote-instance-weight-loader-seed-instance-service-port
        remote-instance-weight-loader-send-weights-group-ports retraction-policy
        return-aux-hidden-state-layer-ids return-hidden-states-mode revision rl-on-policy-target
        rl-quant-profile sampling-backend sampling-defaults sampling-mask-max-tokens
        schedule-conservativeness schedule-policy scheduler-recv-interval served-model-name
        shared-experts-dwdp-size shared-experts-tp-size shortest-prefill-aging-factor show-time-cost
        sidecar sidecar-args soft-watchdog-timeout spec-trace-dir speculative-accept-threshold-acc
        speculative-accept-threshold-single speculative-adaptive-config speculative-algorithm
        speculative-attention-mode speculative-dflash-block-size speculative-dfly-block-size
        speculative-domino-candidate-pool-size speculative-draft-attention-backend
        speculative-draft-kv-cache-dtype speculative-draft-load-format speculative-draft-model
        speculative-draft-model-path speculative-draft-model-quantization
        speculative-draft-model-revision speculative-draft-sink-size speculative-draft-window-size
        speculative-dsa-topk-backend speculative-dspark-block-size
        speculative-dspark-confidence-sts-path speculative-dspark-lm-head-dtype
        speculative-dspark-sps-table-path speculative-eagle-topk speculative-moe-a2a-backend
        speculative-moe-runner-backend speculative-ngram-capacity
        speculative-ngram-external-corpus-max-tokens speculative-ngram-external-corpus-path
        speculative-ngram-external-sam-budget speculative-ngram-match-type
        speculative-ngram-max-bfs-breadth speculative-ngram-max-trie-depth
        speculative-ngram-min-bfs-breadth speculative-num-draft-tokens speculative-num-steps
        speculative-token-map ssl-ca-certs ssl-certfile ssl-keyfile ssl-keyfile-password
        startup-weight-load-mode stream-interval swa-full-tokens-ratio swa-prefix-tails
        tbo-token-distribution-threshold tensor-parallel-size tokenizer-backend
        tokenizer-metrics-allowed-custom-labels tokenizer-metrics-custom-labels-header
        tokenizer-mode tokenizer-path tokenizer-worker-num tool-call-parser tool-server
        torch-compile-max-bs tp-size trace-modules training-free-loop triton-attention-num-kv-splits
        triton-attention-reduce-in-fp32 triton-attention-split-tile-size uniboost-gamma
        unified-cache-external-linker-backend unified-cache-external-linker-config uno-lora-path
        uocr-doc-page-window uocr-max-page-tokens uvicorn-access-log-exclude-prefixes warmups
        watchdog-timeout watermark-algorithm watermark-config weight-cache-mode weight-cache-socket
        weight-cache-timeout weight-cache-transport weight-loader-prefetch-num-threads
        weight-version

        cuda-graph-bs cuda-graph-max-bs debug-tensor-dump-inject disaggregation-decode-dp
        disaggregation-decode-tp disaggregation-prefill-pp ds-channel-config-path
        ds-heavy-channel-num ds-heavy-channel-type ds-heavy-token-num ds-sparse-decode-threshold
        hybrid-kvcache-ratio kt-amx-method kt-amx-weight-path load-watch-interval
        max-micro-batch-size mm-max-concurrent-calls mm-per-request-timeout
        multi-item-scoring-delimiter n-share-experts-fusion nsa-decode-backend nsa-prefill-backend
        pdlb-url pdmux-config-path piecewise-cuda-graph-compiler piecewise-cuda-graph-max-tokens
        piecewise-cuda-graph-tokens sm-group-num speculative-ngram-branch-length
        speculative-ngram-max-match-window-size speculative-ngram-min-match-window-size
        torchao-config
        """,
)
