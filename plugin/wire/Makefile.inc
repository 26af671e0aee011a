include plugin/wire/agent.inc
