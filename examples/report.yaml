format: 1
task: >-
  Write a one-page report for the manager of a bike hire scheme: why did trips fall in the third quarter,
  and what should be fixed first? Use only the attached documents.
attachments: [operations.md, rider-survey.md]
agents:
  - name: Data Analyst
    profile: You read operating figures.
    goal: Find where and when the numbers changed.
    constraints: Copy figures exactly.
  - name: Customer Researcher
    profile: You read customer surveys.
    goal: Find what riders mind most.
    constraints: Report only what riders said.
  - name: Report Writer
    profile: You write for busy managers.
    goal: Give the answer first, then the evidence.
    constraints: Name the source of every figure. Invent nothing.
steps:
  - id: figures
    title: Read the figures
    instruction: List how trips changed in each district, and the events that could explain it.
    agents: [Data Analyst]
    attachments: [operations.md]
    expected_output: Up to six bullet points with figures.
  - id: riders
    title: Read the survey
    instruction: List the reasons that riders gave for riding less, the most common first.
    agents: [Customer Researcher]
    attachments: [rider-survey.md]
    expected_output: Up to five bullet points with figures.
  - id: report
    title: Write the report
    instruction: Say why trips fell, what the evidence is, and which two things to fix first.
    agents: [Report Writer]
    needs: [figures, riders]
    inputs: The findings from both documents.
    expected_output: A report of about 250 words, with the headings Answer, Evidence and Actions.
    checks: {contains: [Answer, Evidence, Actions], max_words: 400}
