format: 1
task: |-
  Write a short story about a night guard in a museum. It must mention the answer to each question.
  1. Which planet has the moon Titan?
  2. Which metal has the symbol W?
  3. Which river flows through Budapest?
  4. Who painted The Starry Night?
  5. Who wrote the novel Frankenstein?
agents:
  - name: Scientist
    profile: You know astronomy and chemistry.
    goal: Give exact answers.
    constraints: Say so if you are unsure.
  - name: Historian
    profile: You know places, art and books.
    goal: Give exact answers.
    constraints: Say so if you are unsure.
  - name: Storyteller
    profile: You write short, vivid stories.
    goal: Make every answer part of the plot.
    constraints: Spell each answer as it was given to you.
steps:
  - id: science
    title: Answer the science questions
    instruction: Which planet has the moon Titan? Which metal has the symbol W? Answer only these.
    agents: [Scientist]
    expected_output: Two answers, one sentence each.
  - id: culture
    title: Answer the other questions
    instruction: >-
      Which river flows through Budapest? Who painted The Starry Night? Who wrote the novel Frankenstein?
      Answer only these.
    agents: [Historian]
    expected_output: Three answers, one sentence each.
  - id: story
    title: Write the story
    instruction: Write the story of the night guard. Name all five answers in it.
    agents: [Storyteller]
    needs: [science, culture]
    inputs: The five answers.
    expected_output: A story of about 200 words that names all five answers, with no list.
