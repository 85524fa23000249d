import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { MAIN } from './process.js';

export const isInstalled = (program) => spawnSync(program, ['--version']).status === 0;

/** A home folder with `kygraph` on the PATH and no kubeconfig, for one test file. */
export function useShell() {
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-shell-'));
  writeFileSync(join(folder, 'kygraph'), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
  afterAll(() => rmSync(folder, { recursive: true }));

  function open(program, args, env) {
    const base = {
      PATH: folder + delimiter + process.env.PATH,
      HOME: folder,
      TERM: 'xterm-256color',
      SHELL: '/bin/sh',
    };
    const child = spawn(program, args, { cwd: folder, env: { ...base, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    // The command may end without reading its input.
    child.stdin.on('error', () => undefined);
    const exited = new Promise((resolve) => child.once('close', (code) => resolve({ code, ...output })));
    return { child, output, exited, type: (keys) => child.stdin.write(keys) };
  }

  /** Ends `running` with the test, and waits for it: nothing may write to the folder while it is removed. */
  function untilTestEnds(running, kill) {
    async function stop() {
      if (running.child.exitCode === null && running.child.signalCode === null) kill();
      await running.exited;
    }
    onTestFinished(stop);
    return { ...running, stop };
  }

  return {
    start(program, args, env = {}) {
      const running = open(program, args, env);
      return untilTestEnds(running, () => running.child.kill('SIGKILL'));
    },
    save: (name, content) => writeFileSync(join(folder, name), content),
    /** Runs a line of shell to its end. */
    run(line, env = {}) {
      const { child, exited } = open('sh', ['-c', line], env);
      child.stdin.end();
      return exited;
    },
    /** Starts a command on a pseudo-terminal, by util-linux's `script`. */
    onTerminal(line, env = {}) {
      const pidFile = `.pid-${randomUUID()}`;
      const running = open('script', ['-qefc', `echo -$$ >${pidFile}; exec ${line}`, '/dev/null'], env);
      // Killing `script` would only hang up on the command, which may go on to write, as bash does its history.
      // So the command's group is killed, and `script` follows it.
      return untilTestEnds(running, () => {
        try {
          process.kill(parseInt(readFileSync(join(folder, pidFile), 'utf8')), 'SIGKILL');
        } catch {
          // The command has not begun, or has just ended.
          running.child.kill('SIGKILL');
        }
      });
    },
  };
}
