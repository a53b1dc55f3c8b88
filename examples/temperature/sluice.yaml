tasks: tasks.yaml
validate: [node --test]

# A script with canned answers stands in for a model. With codex or claude installed, delete these lines.
agents:
  script: { command: [node, agent/agent.mjs] }
write_agent: script
read_agent: script
