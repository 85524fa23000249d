import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { clientFor } from './client.js';
import { launch } from './process.js';

export const processesMentioning = (text) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text));

/** A real `kygraph demo` process, once it has printed its welcome. */
export async function startDemo(flags = [], options = {}) {
  const running = launch(['demo', '--port', '0', ...flags], options);
  const kubeconfig = await running.printed(/KUBECONFIG=(\S+)\n/);
  const url = await running.printed(/serving (\S+)\/graphql/);
  return { ...running, ...clientFor(url), url, kubeconfig, folder: dirname(kubeconfig) };
}
