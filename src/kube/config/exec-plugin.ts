import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import type { Clock } from '../../runtime/clock.js';
import { errorCode } from '../../runtime/errors.js';
import { asRecord, asText, asTime, type JsonRecord } from '../../runtime/json.js';
import { parseJson, readAll } from '../client/http.js';
import { CredentialsError } from '../errors.js';

export const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'] as const;

/** A kubeconfig user's `exec`. */
export interface ExecConfig {
  readonly apiVersion: string | undefined;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly installHint: string | undefined;
  readonly provideClusterInfo: boolean;
  readonly interactiveMode: (typeof INTERACTIVE_MODES)[number];
}

/** What a plugin or an auth provider gives: a token, a PEM certificate with its key, or both. */
export interface IssuedCredential {
  readonly token?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  /** Infinity if it holds until the server rejects it. */
  readonly expiresAt: number;
}

const UNATTENDED_TIMEOUT_MS = 30_000;
/** Someone may be signing in with a browser or a second device. */
const ATTENDED_TIMEOUT_MS = 600_000;
const MAX_OUTPUT_BYTES = 2 ** 20;

/**
 * Runs a credential plugin as kubectl does, on this process's standard error. client-node would hide its prompts, and
 * cannot end it. Its standard output holds secrets, so no error quotes that.
 */
export async function runExecPlugin(
  exec: ExecConfig,
  cluster: JsonRecord,
  clock: Clock,
  signal: AbortSignal,
): Promise<IssuedCredential> {
  const failure = (what: string): CredentialsError =>
    new CredentialsError(`the credential plugin ${exec.command} ${what}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive)
    throw failure('has interactiveMode: Always, and standard input is not a terminal');
  const spec = { interactive, cluster: exec.provideClusterInfo ? cluster : undefined };
  const info = JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec });

  const isAttended = isatty(0) || isatty(2);
  // In a group of its own, what it starts can be ended with it. But that would cut it off from the terminal.
  const detached = !isAttended && process.platform !== 'win32';
  const child = spawn(exec.command, exec.args, {
    env: { ...process.env, ...exec.env, KUBERNETES_EXEC_INFO: info },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    detached,
  });
  let ended: CredentialsError | undefined;
  const end = (why: string): void => {
    ended ??= failure(why);
    kill(child, detached);
    child.stdout.destroy();
  };
  const timeoutMs = isAttended ? ATTENDED_TIMEOUT_MS : UNATTENDED_TIMEOUT_MS;
  const cancel = clock.after(timeoutMs, () => end(`gave no answer within ${timeoutMs / 1000} s, and was ended`));
  const abandon = (): void => end('was ended');
  signal.addEventListener('abort', abandon);
  process.once('exit', abandon);
  try {
    const [output] = await Promise.all([readAll(child.stdout, MAX_OUTPUT_BYTES), once(child, 'exit')]);
    if (child.exitCode !== 0) throw failure(`failed with ${child.signalCode ?? `exit code ${child.exitCode ?? ''}`}`);
    return credentialIn(output, failure);
  } catch (error) {
    if (ended ?? error instanceof CredentialsError) throw ended ?? error;
    if (child.pid === undefined) {
      const hint = exec.installHint?.trim().replace(/\s+/g, ' ');
      throw failure(`could not be opened (${errorCode(error) ?? 'unknown error'})${hint ? `. ${hint}` : ''}`);
    }
    kill(child, detached);
    throw failure('did not print an ExecCredential in JSON');
  } finally {
    cancel();
    signal.removeEventListener('abort', abandon);
    process.off('exit', abandon);
  }
}

function kill(child: ChildProcess, wholeGroup: boolean): void {
  try {
    if (wholeGroup && child.pid) process.kill(-child.pid, 'SIGKILL');
    else child.kill('SIGKILL');
  } catch {
    // All of the group has ended already.
  }
}

function credentialIn(output: Buffer, failure: (what: string) => Error): IssuedCredential {
  const status = asRecord(asRecord(parseJson(output)).status);
  const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(asText);
  if (!cert !== !key) throw failure('gave only one of clientCertificateData and clientKeyData');
  if (!token && !cert) throw failure('gave neither a token nor a certificate');
  return { token, cert, key, expiresAt: asTime(status.expirationTimestamp) ?? Infinity };
}
