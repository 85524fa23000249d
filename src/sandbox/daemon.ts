import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';

/** A child process that does not outlive this one, however this one ends. */
export class Daemon {
  /** Resolves when the process has ended, or could not start. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  #running = true;

  constructor(
    program: string,
    args: readonly string[],
    private readonly logFile: string,
    cwd?: string,
    moreEnv: NodeJS.ProcessEnv = {},
  ) {
    const log = openSync(logFile, 'a');
    // etcd refuses to start if a variable such as ETCD_DATA_DIR repeats one of its flags.
    const env = Object.fromEntries(
      Object.entries({ ...process.env, ...moreEnv }).filter(([name]) => !/^ETCD_(?!UNSUPPORTED_ARCH)/.test(name)),
    );
    // In a group of its own, so that Ctrl-C reaches only us and the shutdown has one order.
    this.#child = spawn(program, args, {
      cwd,
      env,
      stdio: ['ignore', log, log],
      detached: process.platform !== 'win32',
    });
    closeSync(log);
    const reaper = this.#child.pid === undefined ? undefined : startReaper(this.#child.pid);
    this.ended = new Promise((resolve) => {
      const finish = (): void => {
        this.#running = false;
        if (reaper?.kill('SIGKILL')) reaper.once('exit', () => resolve());
        else resolve();
      };
      this.#child.once('exit', finish).once('error', finish);
    });
  }

  get running(): boolean {
    return this.#running;
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  signal(name: NodeJS.Signals): void {
    this.#child.kill(name);
  }

  lastWords(): string {
    return readFileSync(this.logFile, 'utf8').trim().split('\n').at(-1)?.slice(0, 300) ?? '';
  }

  /** The data is throw-away, and on SIGTERM the API server would wait a minute for open watches. */
  kill(): Promise<void> {
    this.#child.kill('SIGKILL');
    return this.ended;
  }
}

/** Waits for our end of a pipe to close, which happens even on SIGKILL, and then kills `pid`. */
function startReaper(pid: number): ChildProcess | undefined {
  if (process.platform === 'win32') return undefined;
  const reaper = spawn('/bin/sh', ['-c', `read _; kill -9 ${pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  return reaper.on('error', () => undefined);
}
