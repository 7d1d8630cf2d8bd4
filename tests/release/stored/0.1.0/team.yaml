format: 1
task: Write a launch note for the café.
attachments:
- hours.txt
agents:
- name: Researcher
  profile: Finds the facts.
  goal: Get the facts right.
  constraints: ''
  description: ''
  tools: []
  suggestions: ''
  model: null
- name: Writer
  profile: Writes plainly.
  goal: Deliver a clear text.
  constraints: ''
  description: ''
  tools: []
  suggestions: ''
  model: null
steps:
- id: facts
  title: Gather facts
  instruction: List the facts.
  agents:
  - Researcher
  needs: []
  inputs: ''
  expected_output: A short text.
- id: angles
  title: Find angles
  instruction: List the angles.
  agents:
  - Researcher
  needs: []
  inputs: ''
  expected_output: A short text.
- id: text
  title: Write the text
  instruction: Write it.
  agents:
  - Writer
  needs:
  - facts
  - angles
  inputs: ''
  expected_output: A short text.
settings:
  effort: standard
  parallel: 8
