import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs the built command, free of the variables of whoever runs the tests, and leaving no history in their home. */
export function launch(args, { env = {}, main = MAIN, node = process.execPath, nodeFlags = [] } = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(KYGRAPH_|KUBERNETES_|KUBECONFIG|NODE_ENV)/.test(name),
  );
  const child = spawn(node, [...nodeFlags, main, ...args], {
    env: { ...Object.fromEntries(inherited), KYGRAPH_HISTORY: 'off', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const exited = new Promise((resolve) => child.once('close', (code, signal) => resolve({ code, signal, ...output })));
  return {
    child,
    output,
    exited,
    /** Resolves to the first group of `pattern` once it shows on standard output. */
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        const check = () => pattern.test(output.stdout) && resolve(pattern.exec(output.stdout)[1]);
        child.stdout.on('data', check);
        check();
        exited.then(({ stderr }) => reject(new Error(`kygraph exited: ${stderr}`)));
      }),
    stop: (signal = 'SIGTERM') => {
      child.kill(signal);
      return exited;
    },
  };
}
