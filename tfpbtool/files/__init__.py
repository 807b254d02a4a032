"""Opening inputs (path, standard input, gzip, URL) and writing outputs safely."""
