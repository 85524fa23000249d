import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** Runs a file of `workers/` in a process of its own, and gives the JSON that it prints. */
export async function runWorker(name, ...args) {
  const file = fileURLToPath(new URL(`workers/${name}.js`, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', file, ...args.map(String)]);
  return JSON.parse(stdout);
}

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
