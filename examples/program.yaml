format: 1
task: |-
  Write the Python module durations.py with one function, to_seconds(text).
  It reads hours, minutes and seconds: "1h30m" gives 5400, "2m" gives 120 and "45s" gives 45.
  For empty or other text, such as "soon", it raises ValueError. It must pass the attached tests.
attachments: [test_durations.py]
agents:
  - name: Programmer
    profile: You write short, plain Python.
    goal: Deliver code that passes the tests.
    constraints: Use only the standard library.
    tools: [write_file, edit_file]
steps:
  - id: code
    title: Write the code
    instruction: Save the module as durations.py. Code then runs the attached tests, which you cannot change.
    agents: [Programmer]
    expected_output: The file durations.py, and one sentence on how it works.
    checks: {files: [durations.py], tests: [test_durations.py]}
