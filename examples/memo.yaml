format: 1
task: >-
  Write a decision memo for our founders: should we buy the help desk tool in the attached offer, or build our own?
  We plan three years ahead. Deliver it as a Word file with a chart of the costs.
attachments: [costs.csv, offer.md]
agents:
  - name: Finance Lead
    profile: You compare costs, and compute them with code.
    goal: Get the most for the money.
    constraints: Use only the figures given.
    tools: [run_python]
  - name: Engineering Lead
    profile: You have built and bought internal tools.
    goal: Protect the product and the customers' data.
    constraints: Say so when you disagree.
  - name: Memo Writer
    profile: You write memos that get a decision.
    goal: Put the recommendation first.
    constraints: Add no new figures.
  - name: Typesetter
    profile: You make Word files with python-docx.
    goal: A file that is ready to send.
    constraints: Change no word.
    tools: [run_python]
steps:
  - id: costs
    title: Compare the costs
    instruction: Total each option's costs with pandas, and save a bar chart of the two totals as costs.png.
    agents: [Finance Lead]
    attachments: [costs.csv]
    expected_output: The two totals, and which is cheaper.
    checks: {files: [costs.png]}
  - id: risks
    title: Weigh the risks
    instruction: Name the two largest risks in the offer, and the largest risk of building our own.
    agents: [Engineering Lead]
    attachments: [offer.md]
    expected_output: Three bullet points, with citations.
  - id: memo
    title: Write the memo
    instruction: Write the memo, with the headings Recommendation, Costs and Risks. Show the chart as ![Costs](costs.png).
    agents: [Memo Writer, Engineering Lead]
    needs: [costs, risks]
    inputs: Both totals and the risks.
    expected_output: A memo that the Engineering Lead agrees with.
    checks: {contains: [Recommendation, Costs, Risks], max_words: 300}
  - id: word
    title: Make the Word file
    instruction: Save the memo as memo.docx, with its headings and the picture costs.png. Then reply with the memo's text.
    agents: [Typesetter]
    needs: [memo]
    expected_output: The file memo.docx, and the memo.
    checks: {files: [memo.docx], contains: [Recommendation]}
