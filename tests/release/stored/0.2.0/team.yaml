format: 1
task: Write a launch note for {{place}}.
parameters:
- name: place
  default: the café
attachments:
- hours.txt
references:
- style.txt
agents:
- name: Researcher
  profile: ''
  goal: Get the facts right.
  constraints: ''
  description: ''
  tools: []
  suggestions: ''
  model: null
- name: Writer
  profile: ''
  goal: ''
  constraints: ''
  description: ''
  tools:
  - write_file
  suggestions: ''
  model: null
steps:
- id: dishes
  title: Dishes
  instruction: Find every dish.
  agents:
  - Researcher
  needs: []
  inputs: ''
  expected_output: ''
  fields:
    name:
      type: text
      question: What is it called?
    from:
      type: date
      question: From when is it served?
    course:
      type: choice
      question: Which course is it?
      choices:
      - main
      - dessert
  rows: each dish
  keep:
    course: main
  for_each: attachments
- id: text
  title: The note
  instruction: Write it.
  agents:
  - Writer
  - Researcher
  needs:
  - dishes
  inputs: ''
  expected_output: ''
  checks:
    files:
    - note.docx
    max_words: 200
    max_pages: 1
  criteria:
  - It names each main dish.
settings:
  effort: standard
  parallel: 8
