import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll } from 'vitest';
import { MAIN } from './process.js';

export const isInstalled = (program) => spawnSync(program, ['--version']).status === 0;

/** A home folder with `kygraph` on the PATH and no kubeconfig, for one test file. */
export function useShell() {
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-shell-'));
  writeFileSync(join(folder, 'kygraph'), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
  afterAll(() => rmSync(folder, { recursive: true }));

  function start(program, args, env = {}) {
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

  return {
    start,
    save: (name, content) => writeFileSync(join(folder, name), content),
    /** Runs a line of shell to its end. */
    run(line, env = {}) {
      const { child, exited } = start('sh', ['-c', line], env);
      child.stdin.end();
      return exited;
    },
    /** Starts a command on a pseudo-terminal, by util-linux's `script`. */
    onTerminal: (line, env = {}) => start('script', ['-qefc', `exec ${line}`, '/dev/null'], env),
  };
}
