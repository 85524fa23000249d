import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const workerFile = (name) => fileURLToPath(new URL(`workers/${name}.js`, import.meta.url));

/** Runs a file of `workers/` in a process of its own, and gives the JSON that it prints. */
export async function runWorker(name, ...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    '--expose-gc',
    workerFile(name),
    ...args.map(String),
  ]);
  return JSON.parse(stdout);
}

/** Starts a file of `workers/` that calls `answer`. `ask` runs one of its commands, and `greeting` is what it first said. */
export async function startWorker(name, ...args) {
  const child = fork(workerFile(name), args.map(String), { execArgv: ['--expose-gc'] });
  const ended = new Promise((resolve) => child.once('exit', resolve));
  const failed = ended.then((code) => Promise.reject(new Error(`the ${name} worker ended with ${code}`)));
  const reply = async () => (await Promise.race([once(child, 'message'), failed]))[0].result;
  return {
    greeting: await reply(),
    ask(command, argument = undefined) {
      child.send({ command, argument });
      return reply();
    },
    stop() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}

/** Gives `work` a function that takes anything with a `stop`, or a promise of one, and stops it afterwards. */
export async function withCleanup(work) {
  const started = [];
  try {
    return await work(async (starting) => started[started.push(await starting) - 1]);
  } finally {
    for (const running of started.reverse()) await running.stop();
  }
}

/** Of another process, with all its threads. Only Linux tells. */
export function usageOf({ pid }) {
  if (process.platform !== 'linux') return { cpuSeconds: NaN, peakMiB: NaN, residentMiB: NaN };
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const [peakMiB, residentMiB] = [/VmHWM:\s*(\d+)/, /VmRSS:\s*(\d+)/].map((line) => line.exec(status)[1] / 1024);
  return { cpuSeconds: (Number(user) + Number(system)) / 100, peakMiB, residentMiB };
}

export const percentile = (numbers, share) =>
  numbers.toSorted((a, b) => a - b)[Math.min(numbers.length - 1, Math.floor(numbers.length * share))];

/** Runs every contender once a round, in an order that flips each round, so that drift favours none. */
export async function alternate(rounds, contenders) {
  const results = [];
  for (let round = 0; round < rounds; round++) {
    const entries = Object.entries(contenders);
    const result = {};
    for (const [name, run] of round % 2 ? entries.reverse() : entries) result[name] = await run();
    results.push(result);
  }
  return results;
}

const brief = (number) => Number(number.toPrecision(3)).toLocaleString('en');

/** Prints the median and the range of each row's figure, which is worked out within a round. */
export function report(results, rows) {
  console.log('| Figure | Median | Range |\n| --- | --- | --- |');
  for (const [label, figure] of Object.entries(rows)) {
    const sorted = results.map(figure).sort((a, b) => a - b);
    console.log(`| ${label} | ${brief(sorted[sorted.length >> 1])} | ${brief(sorted[0])} to ${brief(sorted.at(-1))} |`);
  }
}
