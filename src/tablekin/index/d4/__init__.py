"""Domain discovery (D4, by Ota, Müller, Freire and Srivastava), on sparse matrices."""
