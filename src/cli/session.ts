import { historyLocation } from '../history/location.js';
import { childController } from '../runtime/abort.js';
import { SetupError } from '../runtime/errors.js';
import { readTextFile } from '../runtime/text-file.js';
import { isLoopback } from '../server/limits/origins.js';
import { Api, ApiFailure } from './api/api.js';
import { doubtsAbout } from './api/loops.js';
import type { ControllerType, Visibility } from './api/operations.generated.js';
import { EXIT, type Exit, UsageError } from './exit.js';
import type { ClientFlags } from './grammar/client-flags.js';
import { type DataFormat, serialise } from './output/data.js';
import { Printer } from './output/printer.js';
import { shellWord, toned } from './output/text.js';

/** One run of a client command: where it asks, and where it prints. Answers go to `out`, and all else to `err`. */
export class Session {
  readonly out: Printer;
  readonly err: Printer;
  #connected: { readonly api: Api; readonly needs: readonly ControllerType[] } | undefined;

  constructor(
    readonly flags: ClientFlags,
    readonly interrupted: AbortSignal,
  ) {
    this.out = new Printer(process.stdout, flags.output === 'wide');
    this.err = new Printer(process.stderr, flags.output === 'wide');
  }

  get isLocal(): boolean {
    return this.flags.server === undefined;
  }

  /** Whether a stop or a loop's requeue would reach anything but this process. */
  get reachesLoops(): boolean {
    return !this.isLocal || this.flags.stateNamespace !== undefined;
  }

  get format(): DataFormat | undefined {
    const { output } = this.flags;
    return output === 'json' || output === 'yaml' ? output : undefined;
  }

  /** Without a server, it starts the caches of these controllers, and of those that they read. */
  async connect(needs: readonly ControllerType[]): Promise<Api> {
    const { server } = this.flags;
    const api = await (server ? this.#reach(server) : this.#start(needs));
    this.#connected = { api, needs };
    return api;
  }

  /** Prints `value` if JSON or YAML was asked for, and otherwise lets `describe` put it into words. */
  async answer(value: unknown, describe: () => void): Promise<void> {
    if (this.format) this.out.document(await serialise(value, this.format));
    else describe();
  }

  note(text: string): void {
    this.err.paragraph(toned('faint', text));
  }

  warn(text: string): void {
    this.err.line([toned('warn', 'warning: '), text]);
  }

  /** Reports an expected failure, and throws any other. `about` says which of several targets it concerns. */
  fail(error: unknown, about?: string): Exit {
    if (this.interrupted.aborted || !(error instanceof SetupError)) throw error;
    this.err.line([toned('bad', 'kygraph: '), about ? `${about}: ` : '', error.message]);
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }

  /** The exit for an answer, with a warning and its reasons if that may be incomplete. */
  async vouch(synced: boolean): Promise<Exit> {
    if (synced) return EXIT.ok;
    this.warn('this answer may be incomplete or out of date.');
    await this.tellDoubts();
    return EXIT.incomplete;
  }

  /** Warns of each ailing cache behind the answer. True if there is one. */
  async tellDoubts(): Promise<boolean> {
    if (!this.#connected) return false;
    // They are a courtesy, and must not take the place of the answer.
    const doubts = await doubtsAbout(this.#connected.api, this.#connected.needs).catch(() => []);
    for (const doubt of doubts) this.warn(doubt);
    return doubts.length > 0;
  }

  /** To go with any answer that says nobody is writing. */
  noteUnseenWriter(): void {
    if (this.isLocal) this.note('Without --server only Kyverno is seen as a writer, not a kygraph that reconciles.');
  }

  /** What is hidden would otherwise look the same as what is missing. */
  noteHidden(visibility: Visibility, plural: string): void {
    if (visibility === 'NONE') this.warn(`you may not list these ${plural}, so none is shown.`);
    if (visibility === 'PARTIAL') this.note('What you may not list is left out, so there may be more.');
  }

  /** A command to run next, which when pasted asks the same cluster as this one. */
  suggest(words: string): string {
    return ['kygraph', words, ...this.flags.connection.map(shellWord)].join(' ');
  }

  close(): void {
    this.#connected?.api.transport.close();
  }

  async #reach(url: URL): Promise<Api> {
    const { tokenFile, certificateAuthority, requestTimeout, namespace = 'default' } = this.flags;
    const token = (tokenFile ? readTextFile(tokenFile, 'token file') : this.flags.token)?.trim();
    if (token !== undefined && !/^[!-~]+$/.test(token)) throw new SetupError('the token must be one word of ASCII');
    if (token && url.protocol === 'http:' && !isLoopback(url.hostname))
      this.warn(`your token goes to ${url.host} unencrypted.`);
    const { certificatesIn } = await import('../kube/config/certificates.js');
    const ca = certificateAuthority
      ? certificatesIn(readTextFile(certificateAuthority, 'certificate authority'))
      : undefined;
    if (ca?.length === 0) throw new SetupError('--certificate-authority holds no PEM certificate that can be read');
    const { RemoteTransport } = await import('./api/remote.js');
    const transport = new RemoteTransport({ url, token, ca, timeoutMs: requestTimeout * 1000 });
    return new Api(transport, namespace, this.interrupted);
  }

  async #start(needs: readonly ControllerType[]): Promise<Api> {
    const { flags, interrupted } = this;
    const config = (await import('../kube/config/kubeconfig.js')).loadClusterConfig(flags);
    const readsPolicies = needs.some((type) => ['RESOURCE_HASH', 'UPDATE_REQUEST', 'RESULT'].includes(type));
    // A credential plugin may write a prompt to the same line.
    if (!config.exec) this.err.transient(`Reading the cluster at ${new URL(config.cluster.server).host} ...`);
    try {
      const { LocalTransport } = await import('./api/local.js');
      const { hashSecrets = false, allowService = [], requestTimeout } = flags;
      const only = [
        ...needs,
        ...(readsPolicies ? ['POLICY_CACHE' as const] : []),
        ...(needs.includes('RESULT') ? ['GLOBAL_CONTEXT' as const] : []),
      ];
      const namespace = flags.namespace ?? config.namespace ?? 'default';
      const home = { namespace, searches: flags.namespace === undefined };
      const location = historyLocation(flags.history, config);
      const options = {
        ...flags,
        history: location && { location },
        config,
        only,
        home,
        hashSecrets,
        allowService,
        timeoutMs: requestTimeout * 1000,
      };
      const transport = await LocalTransport.start(options, interrupted);
      return new Api(transport, namespace, interrupted);
    } finally {
      this.err.transient('');
    }
  }
}

/** Runs a client command, and turns however it ends into an exit code. */
export async function runSession(
  flags: ClientFlags,
  interrupted: AbortSignal,
  command: (session: Session) => Promise<Exit>,
): Promise<Exit> {
  const ended = childController(interrupted);
  // The reader has gone, as `head` does.
  process.stdout.once('error', () => ended.abort());
  const session = new Session(flags, ended.signal);
  let exit: Exit = EXIT.ok;
  try {
    exit = await command(session);
  } catch (error) {
    if (!ended.signal.aborted) exit = session.fail(error);
    if (error instanceof ApiFailure && error.code === 'NOT_SYNCED') await session.tellDoubts();
  } finally {
    session.close();
  }
  return interrupted.aborted ? EXIT.interrupted : exit;
}
