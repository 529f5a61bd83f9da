"""The flags of `vllm serve`.

They are those of make_arg_parser in vllm/entrypoints/common/cli_args.py of release 0.35. The part
of each list after a blank line is what releases 0.6 to 0.15 had besides.
"""

from sbatchlint.launch.servers.server import Server, ServerRole

SERVER = Server(
    roles={
        ServerRole.TENSOR_SIZE: "tensor-parallel-size -tp",
        ServerRole.PIPELINE_SIZE: "pipeline-parallel-size -pp",
        ServerRole.CONTEXT_SIZE: "prefill-context-parallel-size -pcp",
        ServerRole.REPLICAS: "data-parallel-size -dp",
        ServerRole.LOCAL_REPLICAS: "data-parallel-size-local -dpl",
        ServerRole.ONE_REPLICA: "data-parallel-rank -dpn data-parallel-external-lb -dpe",
        ServerRole.NODES: "nnodes -n",
        ServerRole.EXECUTOR: "distributed-executor-backend",
        ServerRole.REPLICA_BACKEND: "data-parallel-backend -dpb",
        ServerRole.USES_RAY: "worker-use-ray",
        ServerRole.HAS_PEERS: "data-parallel-address -dpa",
        ServerRole.CONFIG: "config",
        ServerRole.DEVICE: "device",
        ServerRole.OBSCURES_SIZES: "-h help enable-elastic-ep mm-processor-device worker-cls",
    },
    switches="""
        aggregate-engine-logging allow-credentials allow-deprecated-quantization async-scheduling
        checkpoint-prepare-on-startup cohere-is-reasoning-model cudagraph-metrics
        data-parallel-external-lb data-parallel-hybrid-lb data-parallel-multi-port-external-lb
        dcp-q-replicate disable-auto-tool-choice disable-batch-sharded-sampling
        disable-chunked-mm-input disable-chunked-prefill disable-cumem-allocator
        disable-custom-all-reduce disable-dbo disable-elastic-ep disable-ep-weight-filter
        disable-eplb disable-expert-parallel disable-extensible-kv-cache disable-fastapi-docs
        disable-fault-tolerance disable-flash-late-interaction disable-flashinfer-autotune
        disable-force-include-usage disable-hc-sp disable-hybrid-kv-cache-manager
        disable-layerwise-nvtx-tracing disable-log-deltas disable-log-outputs disable-log-requests
        disable-log-stats disable-logging-iteration-details disable-lora
        disable-lora-embedding-modules disable-mamba-cache-stochastic-rounding
        disable-mamba-shared-prefix-checkpoint disable-mfu-metrics disable-mixed-moe-lora-format
        disable-mm-embeds disable-moe-shared-loras disable-nccl-comm-suspend
        disable-nccl-for-dp-synchronization disable-offline-docs disable-per-request-metrics
        disable-prefix-caching disable-prompt-embeds disable-prompt-tokens-details
        disable-request-id-headers disable-return-routed-experts disable-scale-out
        disable-server-load-tracking disable-shm-tensor-arena disable-sleep-mode
        disable-sliding-window disable-ssl-refresh disable-tokenizer-info-endpoint
        disable-tower-connector-lora disable-trace-replay disable-uvicorn-access-log -dpe -dph -dpm
        enable-auto-tool-choice enable-batch-sharded-sampling enable-chunked-mm-input
        enable-chunked-prefill enable-cumem-allocator enable-custom-all-reduce enable-dbo
        enable-elastic-ep enable-ep-weight-filter enable-eplb enable-expert-parallel
        enable-extensible-kv-cache enable-fastapi-docs enable-fault-tolerance
        enable-flash-late-interaction enable-flashinfer-autotune enable-force-include-usage
        enable-hc-sp enable-hybrid-kv-cache-manager enable-layerwise-nvtx-tracing enable-log-deltas
        enable-log-outputs enable-log-requests enable-logging-iteration-details enable-lora
        enable-lora-embedding-modules enable-mamba-cache-stochastic-rounding
        enable-mamba-shared-prefix-checkpoint enable-mfu-metrics enable-mixed-moe-lora-format
        enable-mm-embeds enable-moe-shared-loras enable-nccl-comm-suspend
        enable-nccl-for-dp-synchronization enable-offline-docs enable-per-request-metrics
        enable-prefix-caching enable-prompt-embeds enable-prompt-tokens-details
        enable-request-id-headers enable-return-routed-experts enable-scale-out
        enable-server-load-tracking enable-shm-tensor-arena enable-sleep-mode enable-sliding-window
        enable-ssl-refresh enable-tokenizer-info-endpoint enable-tower-connector-lora
        enable-trace-replay enable-uvicorn-access-log enforce-eager -ep
        exclude-tools-when-tool-choice-none fail-on-environ-validation fully-sharded-loras grpc -h
        headless help interleave-mm-strings jit-monitor-verbose kv-cache-metrics
        kv-sharing-fast-prefill language-model-only log-error-stack
        long-prefill-token-threshold-adaptive mm-device-do-normalize mm-encoder-only monokernel
        numa-bind ray-workers-use-nsight return-sampling-mask return-tokens-as-token-ids
        scheduler-reserve-full-isl shuffle-safetensors-files skip-mm-profiling skip-tokenizer-init
        sleep-mode-offload-cudagraph specialize-active-lora swa-bounded-replay tokens-only
        trust-remote-code trust-request-chat-template trust-request-mm-kwargs use-fp64-gumbel
        use-replayssm use-tqdm-on-load

        disable-async-output-proc disable-cascade-attn disable-frontend-multiprocessing
        disable-mm-preprocessor-cache enable-lora-bias enable-multimodal-encoder-data-parallel
        enable-prompt-adapter enable-reasoning speculative-disable-mqa-scorer use-v2-block-manager
        worker-use-ray
        """,
    valued="""
        -ac additional-config all2all-backend allowed-headers allowed-local-media-path
        allowed-media-domains allowed-methods allowed-origins anthropic-disabled-thinking-effort
        api-key api-server-count -asc async-scheduling-depth attention-backend attention-config
        aux-output-config block-size cache-aware-admission-threshold cache-aware-admission-window
        -cc chat-template chat-template-content-format code-revision cohere-format
        collect-detailed-traces compilation-config config config-format convert
        cp-kv-cache-interleave-size cpu-distributed-timeout-seconds cpu-offload-gb
        cpu-offload-params cudagraph-capture-sizes custom-histogram-buckets data-parallel-address
        data-parallel-backend data-parallel-coordinator-startup-timeout-seconds data-parallel-rank
        data-parallel-rpc-port data-parallel-size data-parallel-size-local data-parallel-start-rank
        data-parallel-supervisor-port dbo-decode-token-threshold dbo-prefill-token-threshold
        dbo-schedule -dc -dcp dcp-comm-backend dcp-kv-cache-interleave-size
        decode-context-parallel-size default-chat-template-kwargs default-mm-loras device-ids
        device-memory-utilization diffusion-config disable-access-log-for-endpoints
        distributed-executor-backend distributed-timeout-seconds download-dir -dp
        dp-supervisor-probe-failure-threshold dp-supervisor-probe-interval-s
        dp-supervisor-probe-timeout-s dp-sync-interval -dpa -dpb -dpl -dpn -dpp -dpr dtype
        ec-events-config ec-manager-config ec-transfer-config elastic-ep-max-dp-size
        encoder-cache-size engram-config eplb-config expert-placement-strategy
        fault-tolerance-config fingerprint-mode fingerprint-value gdn-prefill-backend
        generation-config gpu-memory-utilization grpc-port h11-max-header-count
        h11-max-incomplete-event-size headless-client-handshake-address hf-config-path hf-overrides
        hf-token host ignore-patterns io-processor-plugin ir-op-priority jit-monitor-mode
        kda-decode-backend kda-prefill-backend kernel-config kv-cache-dtype
        kv-cache-dtype-skip-layers kv-cache-memory-bytes kv-cache-metrics-sample kv-events-config
        kv-offloading-backend kv-offloading-size kv-transfer-config limit-mm-per-prompt
        linear-backend load-format log-level logging-config logits-processors logprobs-mode
        long-prefill-token-threshold lora-dtype lora-modules lora-split-k-reduction
        lora-target-modules mamba-backend mamba-block-size mamba-cache-dtype
        mamba-cache-philox-rounds mamba-prefill-backend mamba-ssm-cache-dtype mamba-ssu-algorithm
        masked-token-ids master-addr master-port max-async-kv-loads-per-step max-cpu-loras
        max-cudagraph-capture-size max-expert-lora-rank max-log-len max-logprobs max-lora-cls-labels
        max-lora-rank max-loras max-model-len max-num-active-seqs max-num-batched-tokens
        max-num-inflight-kv-loads max-num-queued-reqs max-num-queued-tokens max-num-scheduled-tokens
        max-num-seqs max-parallel-loading-workers max-tokenize-tokens media-io-kwargs middleware
        mm-encoder-attn-backend mm-encoder-attn-dtype mm-encoder-fp8-scale-path
        mm-encoder-fp8-scale-save-margin mm-encoder-fp8-scale-save-path mm-encoder-tp-mode
        mm-hasher-algorithm mm-ipc-gpu-memory-gb mm-processor-cache-gb mm-processor-cache-type
        mm-processor-device mm-processor-kwargs mm-shm-cache-buffer-name
        mm-shm-cache-max-object-size-mb mm-tensor-ipc mm-tensor-refs-config model
        model-class-overrides model-impl model-loader-extra-config moe-backend -n nnodes node-rank
        num-gpu-blocks-override numa-bind-cpus numa-bind-nodes offload-backend offload-group-size
        offload-num-in-group offload-params offload-prefetch-step optimization-level
        otlp-traces-endpoint override-generation-config -pcp per-request-spec-decode-metrics
        performance-mode pipeline-parallel-size pooler-config port -pp pp-microbatch-min-tokens
        prefill-context-parallel-size prefill-schedule-interval prefix-cache-retention-interval
        prefix-caching-hash-algo prefix-match-unit profiler-config pt-load-map-location -q
        quantization quantization-config -r reasoning-config reasoning-effort-map reasoning-parser
        reasoning-parser-plugin renderer-num-workers replayssm-buffer-len response-role revision
        root-path runner safetensors-load-strategy safetensors-prefetch-block-size
        safetensors-prefetch-num-threads -sc scheduler-cls scheduling-policy seed served-model-name
        show-hidden-metrics-for-version shutdown-timeout sleep-mode-backend
        sleep-preserve-parameter-names sparse-indexer-topk-backend spec-method spec-model
        spec-tokens speculative-config sse-keep-alive-interval ssl-ca-certs ssl-cert-reqs
        ssl-certfile ssl-ciphers ssl-keyfile stream-interval structured-outputs-config
        tensor-parallel-size tokenizer tokenizer-mode tokenizer-revision tool-call-parser
        tool-parser-plugin tool-server tool-strict-level -tp ubatch-size uds uvicorn-log-level
        video-pruning-method video-pruning-rate watchdog-config watermark watermark-config
        weight-transfer-config worker-cls worker-extension-cls

        -O calculate-kv-scales cuda-graph-sizes device disable-logprobs-during-spec-decoding
        eplb-log-balancedness eplb-step-interval eplb-window-size guided-decoding-backend
        guided-decoding-disable-additional-properties guided-decoding-disable-any-whitespace
        guided-decoding-disable-fallback log-config-file logits-processor-pattern
        long-lora-scaling-factors lora-extra-vocab-size mamba-cache-mode max-long-partial-prefills
        max-num-partial-prefills max-prompt-adapter-token max-prompt-adapters max-seq-len-to-capture
        multi-step-stream-outputs ngram-prompt-lookup-max ngram-prompt-lookup-min
        num-lookahead-slots num-redundant-experts num-scheduler-steps num-speculative-tokens
        override-attention-dtype override-neuron-config override-pooler-config preemption-mode
        prompt-adapters qlora-adapter-name-or-path quantization-param-path rope-scaling rope-theta
        scheduler-delay-factor spec-decoding-acceptance-method -spec-draft-tp
        speculative-disable-by-batch-size speculative-draft-tensor-parallel-size
        speculative-max-model-len speculative-model speculative-model-quantization swap-space task
        tokenizer-pool-extra-config tokenizer-pool-size tokenizer-pool-type
        typical-acceptance-sampler-posterior-alpha typical-acceptance-sampler-posterior-threshold
        """,
)
