"""Page records, PDF access, evidence, model profiles, the reader, OCR and routing."""
