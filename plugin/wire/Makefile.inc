include plugin/wire/agent.inc
include plugin/wire/report.inc
