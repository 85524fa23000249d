import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const CPU_MAX = '/sys/fs/cgroup/cpu.max';

/** The CPUs that this container may use. Node 20 counts the machine's, whatever the container's limit. */
export function containerCpus(): number {
  const [quota, period] = existsSync(CPU_MAX) ? readFileSync(CPU_MAX, 'utf8').split(' ') : [];
  return Math.min(availableParallelism(), Math.ceil(Number(quota) / Number(period)) || Infinity);
}
