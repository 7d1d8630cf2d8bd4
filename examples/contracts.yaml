format: 1
task: >-
  Review our supplier contracts, and write a one-page memo on the firm's template. Say for each when it ends, how it
  renews, and by when we must give notice.
attachments: ["*"]
references: [memo template.docx]
agents:
  - name: Contract Lawyer
    profile: You read supply contracts for a bakery chain.
    goal: Get each date and term right.
    constraints: An amendment overrides the contract that it amends.
  - name: Memo Writer
    profile: You write short memos, and make Word files with python-docx.
    goal: Put the nearest deadline first.
    constraints: Work out dates with code.
    tools: [run_python]
steps:
  - id: terms
    title: Read the terms
    instruction: Read this contract with its amendments.
    agents: [Contract Lawyer]
    for_each: folders
    fields:
      supplier: {type: text, question: "Who is the supplier?"}
      ends: {type: date, question: "On what date does the term end?"}
      renewal: {type: choice, choices: [automatic, by agreement], question: "How does it renew?"}
      notice days: {type: number, question: "How many days before the end must notice be given?"}
  - id: memo
    title: Write the memo
    instruction: Write the memo into a copy of memo template.docx, and save it as memo.docx.
    agents: [Memo Writer]
    needs: [terms]
    checks: {files: [memo.docx], max_pages: 1}
    criteria: [It gives the last day for notice of each contract that renews by itself.]
