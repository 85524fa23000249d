import { expect, test } from 'vitest';
import { isInstalled, useShell } from './shell.js';

const { onTerminal } = useShell();

test.skipIf(!isInstalled('script'))('a stopped terminal leaves no command to write to the home folder', async () => {
  const terminal = onTerminal(`sh -c 'trap "" HUP TERM; echo "pid $$."; sleep 20'`);
  await expect.poll(() => terminal.output.stdout).toMatch(/pid \d+\./);
  const pid = Number(/\d+/.exec(terminal.output.stdout)[0]);
  expect(process.kill(pid, 0)).toBe(true);
  await terminal.stop();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});
