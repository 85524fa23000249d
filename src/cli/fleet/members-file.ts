import { dirname, resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { isClusterName } from '../../formats/cluster-path.js';
import { mistakeAt } from '../../formats/yaml-mistakes.js';
import { certificatesIn } from '../../kube/config/certificates.js';
import { SetupError } from '../../runtime/errors.js';
import { groupBy } from '../../runtime/group-by.js';
import { readTextFile } from '../../runtime/text-file.js';
import type { RemoteMemberOptions } from '../../server/fleet/remote-member.js';
import { isLoopback } from '../../server/limits/origins.js';
import { apiUrlOf, tokenIn } from '../grammar/values.js';

const MEMBER = z.strictObject({
  name: z.string('give a name').refine(isClusterName, 'that cannot be the name of a cluster'),
  url: z.string("give the URL of the cluster's kygraph"),
  certificateAuthority: z.string().optional(),
  certificateAuthorityPem: z.string().optional(),
  tokenFile: z.string().optional(),
  signIn: z.stringbool('give true or false').default(true),
  allowPlainHttp: z.stringbool('give true or false').default(false),
});

const FILE = z.strictObject({ members: z.array(MEMBER, 'give a list') }, 'it must have a list, "members"');

export interface ListedMember extends RemoteMemberOptions {
  /** The flags that give a command its files. */
  readonly files: readonly string[];
}

function memberOf(given: z.output<typeof MEMBER>, path: string): ListedMember {
  const { name, tokenFile, certificateAuthority, certificateAuthorityPem, signIn, allowPlainHttp } = given;
  const fault = (what: string): Error => new SetupError(`${path}: member "${name}" ${what}`);
  const beside = (file: string): string => resolve(dirname(path), file);
  const url = apiUrlOf(given.url.trim());
  if (!url) throw fault('needs a url such as https://kygraph.example, with no user or query');
  if (url.protocol === 'http:' && !isLoopback(url.hostname) && !allowPlainHttp)
    throw fault('would be sent tokens unencrypted. Use https, or set allowPlainHttp: true');
  if (certificateAuthority && certificateAuthorityPem)
    throw fault('has both certificateAuthority and certificateAuthorityPem');
  const pem = certificateAuthority
    ? readTextFile(beside(certificateAuthority), 'certificate authority')
    : certificateAuthorityPem;
  const ca = pem ? certificatesIn(pem) : undefined;
  if (ca?.length === 0) throw fault('has a certificate authority with no PEM certificate that can be read');
  const readToken = tokenFile ? (): string => tokenIn(readTextFile(beside(tokenFile), 'token file')) : undefined;
  const flags = { '--token-file': tokenFile, '--certificate-authority': certificateAuthority };
  const files = Object.entries(flags).flatMap(([flag, file]) => (file ? [flag, beside(file)] : []));
  return { name, url, ca, readToken, takesSignIn: signIn, files };
}

/** The kygraphs that `--members` lists. Paths in the file are from its folder. */
export function readMembers(path: string): ListedMember[] {
  const text = readTextFile(path, 'members file');
  // Every value is text, so that a cluster may be called `007` or `no`.
  const documents = parseAllDocuments(text, { schema: 'failsafe', merge: true });
  const members = documents.flatMap((document) => {
    const [error] = document.errors;
    const line = error?.linePos?.[0].line ?? 1;
    if (error)
      throw new SetupError(`${path}:${line}: ${mistakeAt(text, line) ?? error.message.replace(/ at line.*/s, '')}`);
    let content: unknown;
    try {
      content = document.toJS();
    } catch {
      throw new SetupError(`${path} has a YAML alias that cannot be resolved`);
    }
    if (!content) return [];
    const { data, error: invalid } = FILE.safeParse(content);
    if (data) return data.members.map((given) => memberOf(given, path));
    const faults = invalid.issues.map((issue) => [z.core.toDotPath(issue.path), issue.message].filter(Boolean));
    throw new SetupError(`${path}: ${faults.map((parts) => parts.join(': ')).join('; ')}`);
  });
  if (members.length === 0) throw new SetupError(`${path} lists no member`);
  return members;
}

export function refuseRepeatedNames(clusters: readonly { readonly name: string }[]): void {
  const repeated = [...groupBy(clusters, ({ name }) => name)].find(([, own]) => own.length > 1);
  if (repeated) throw new SetupError(`two clusters are named "${repeated[0]}"`);
}
