"""The API described for programs, as OpenAPI and AsyncAPI. Imported only when one is asked for."""
