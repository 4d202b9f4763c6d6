"""What lies outside the process: storage, the ledger, vLLM and worker pools."""
