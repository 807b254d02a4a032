- id: tfpbtool-cluster-check
  name: Check TensorFlow cluster definitions
  description: Finds what would make a distributed TensorFlow job hang or crash.
  entry: tfpbtool cluster check
  language: python
  files: (?i)(^|/)[^/]*(tf[_-]?config|cluster)[^/]*\.(json|env|pb|pbtxt|txtpb|textproto)$
