include plugin/sandbox/emulator.inc
