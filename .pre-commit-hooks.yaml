# flow reads git's index itself, and must also run when a commit only deletes files.
- id: flow-check
  name: flow check
  description: Check the plans that this commit touches. Builds flow with Go.
  entry: flow check --staged
  language: golang
  always_run: true
  pass_filenames: false
- id: flow-check-system
  name: flow check
  description: Check the plans that this commit touches, with the flow on the PATH.
  entry: flow check --staged
  language: system
  always_run: true
  pass_filenames: false
