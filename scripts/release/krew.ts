import { stringify } from 'yaml';
import { VERSION } from '../../src/cli/version.js';

export interface Archive {
  readonly name: string;
  readonly os: string;
  readonly arch: string;
  readonly sha256: string;
}

/** Without `baseUrl`, it is good only for `kubectl krew install --manifest … --archive …`. */
export function krewManifest(archives: readonly Archive[], baseUrl: string | undefined): string {
  return stringify({
    apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
    kind: 'Plugin',
    metadata: { name: 'kygraph' },
    spec: {
      version: `v${VERSION}`,
      shortDescription: 'Ask what Kyverno does, in one cluster or many',
      description:
        'Says what is wrong with Kyverno and how to mend it, what each policy decides or\n' +
        'would break, and what made an object or will delete it. Nothing has to be deployed.\n',
      caveats:
        'For completion, save this as an executable kubectl_complete-kygraph on your PATH:\n' +
        '  kubectl kygraph completion kubectl\n',
      platforms: archives.map(({ name, os, arch, sha256 }) => ({
        selector: { matchLabels: { os, arch } },
        uri: baseUrl ? `${baseUrl.replace(/\/$/, '')}/${name}` : name,
        sha256,
        files: [{ from: 'kygraph/*', to: '.' }],
        bin: 'kubectl-kygraph',
      })),
    },
  });
}
