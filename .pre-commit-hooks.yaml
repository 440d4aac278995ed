- id: unbarb
  name: unbarb
  description: Fail if a text file holds toxic text.
  entry: unbarb score --check --files
  language: python
  files: \.(md|markdown|txt|html?|srt|vtt)$
  require_serial: true
