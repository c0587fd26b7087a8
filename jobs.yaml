# For `toolforge jobs load jobs.yaml`. Replace mytool with your tool's name. docs/toolforge.md has the steps.
- name: publish
  image: tool-mytool/tool-mytool:latest
  # `publish` is in the Procfile. It must replace Toolforge's shell, which passes no SIGTERM on, and the `true` is for
  # any launcher that Toolforge puts in front.
  command: true; exec publish
  schedule: "@daily"
  mount: all
  mem: 2Gi  # `python -m benchmarks toolforge` measures at most 1.25 GB for a wiki of English Wikipedia's size
  cpu: 2
  timeout: 7200
  emails: onfailure
  filelog: true
# Serves what editors ask for on the wiki. Leave this job out to take no requests.
- name: requests
  image: tool-mytool/tool-mytool:latest
  command: true; exec requests
  schedule: "*/10 * * * *"
  mount: all
  mem: 2Gi
  cpu: 1
  timeout: 1500
  emails: none  # The daily job tells of a lasting fault, once a day.
  filelog: true
