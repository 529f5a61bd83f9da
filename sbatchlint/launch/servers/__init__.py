"""The model servers vLLM and SGLang: their flags, and how many GPUs those ask for."""
