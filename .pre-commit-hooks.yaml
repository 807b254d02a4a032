- id: tfpbtool-cluster-check
  name: Check TensorFlow cluster definitions
  description: Finds what would make a distributed TensorFlow job hang or crash.
  entry: tfpbtool cluster check --if-present --changed --pretty
  language: python
  # The command tells by name and content which files concern it.
  files: ""
  # In one process, so that a job is searched and reported once.
  require_serial: true
