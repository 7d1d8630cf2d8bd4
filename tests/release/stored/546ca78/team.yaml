format: 1
task: Write a launch note for {{place}}.
parameters:
- name: place
  description: Its name
  default: the café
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
  temperature: 0.2
- name: Writer
  profile: Writes plainly.
  goal: Deliver a clear text.
  constraints: ''
  description: ''
  tools:
  - write_file
  suggestions: ''
  model: null
  reasoning: low
steps:
- id: facts
  title: Gather facts
  instruction: List the facts.
  agents:
  - Researcher
  needs: []
  inputs: The opening hours.
  expected_output: A list.
  fields:
    dishes: list
    licensed: yes_no
    seats: number
    street: text
- id: dish
  title: ''
  instruction: Describe this dish.
  agents:
  - Writer
  needs:
  - facts
  inputs: ''
  expected_output: ''
  for_each: facts.dishes
  no_attachments: true
- id: wine
  title: Wines
  instruction: Describe the wines.
  agents:
  - Writer
  needs:
  - facts
  inputs: ''
  expected_output: ''
  attachments:
  - hours.txt
  when: facts.licensed
- id: text
  title: ''
  instruction: Write it.
  agents:
  - Writer
  - Researcher
  needs:
  - dish
  - wine
  inputs: ''
  expected_output: ''
  checks:
    files:
    - note.md
    contains:
    - Saturdays
    excludes:
    - cheap
    min_words: 3
    max_words: 200
settings:
  effort: standard
  parallel: 8
  step_rounds: 2
  output_tokens: 3000
