import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { download } from '../kube/client/url-request.js';
import { errorMessage } from '../kube/errors.js';
import { systemClock } from '../runtime/clock.js';
import { SetupError } from '../runtime/errors.js';

export const ENVTEST_VERSION = 'v1.34.1';

const RELEASES = 'https://github.com/kubernetes-sigs/controller-tools/releases/download';

/** SHA-512, as published in `envtest-releases.yaml` of kubernetes-sigs/controller-tools. */
const CHECKSUMS: Readonly<Record<string, string>> = {
  'darwin-amd64':
    'd9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0',
  'darwin-arm64':
    '43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809',
  'linux-amd64':
    'c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd',
  'linux-arm64':
    'bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903',
  'windows-amd64':
    '54bfbe2960a0a47a4c26c0ff5a22b1b0c71cb03c48608f68cdd17ffc36af4e70479fc7b2248b5c5a82865a62a473cc46be6fb830b6eabbf5e301c7154fdf2b0b',
};

export interface Archive {
  readonly url: string;
  readonly sha512: string;
}

/** The Kubernetes project's archive of etcd and the API server for this machine, from `mirror` if given. */
export function envtestArchive(mirror: string = RELEASES): Archive {
  const platform = `${process.platform === 'win32' ? 'windows' : process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const sha512 = CHECKSUMS[platform];
  if (!sha512)
    throw new SetupError(
      `there is no build of etcd and kube-apiserver for ${platform}; set KUBEBUILDER_ASSETS to a folder with both`,
    );
  return {
    url: `${mirror.replace(/\/$/, '')}/envtest-${ENVTEST_VERSION}/envtest-${ENVTEST_VERSION}-${platform}.tar.gz`,
    sha512,
  };
}

/** Puts the archive's programs in `folder`. Nothing is unpacked until the checksum has matched. */
export async function installArchive(
  { url, sha512 }: Archive,
  folder: string,
  progress: (line: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const file = join(folder, 'archive.tar.gz');
  const digest = createHash('sha512');
  try {
    const response = await download(new URL(url), { signal }, systemClock);
    if (response.status !== 200) throw new SetupError(`the server answered ${response.status}`);
    const total = Number(response.headers['content-length']);
    const measured = async function* (chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      let received = 0;
      let shown = 0;
      for await (const chunk of chunks) {
        digest.update(chunk);
        received += chunk.length;
        const step = Math.floor(total > 0 ? (received / total) * 10 : received / 5e6);
        if (step > shown)
          progress(total > 0 ? `  ${step * 10}% of ${(total / 1e6).toFixed(0)} MB` : `  ${step * 5} MB`);
        shown = step;
        yield chunk;
      }
    };
    await pipeline(measured(response.body), createWriteStream(file));
  } catch (error) {
    signal?.throwIfAborted();
    throw new SetupError(
      `cannot download ${url} (${errorMessage(error)}); install micromamba, or set KUBEBUILDER_ASSETS to a folder with etcd and kube-apiserver`,
    );
  }
  if (digest.digest('hex') !== sha512)
    throw new SetupError(`${url} does not match its pinned checksum, so it was not installed`);
  await extract({
    file,
    cwd: folder,
    strip: 2,
    filter: (path) => /^(etcd|kube-apiserver|kubectl)(\.exe)?$/.test(basename(path)),
  });
  await rm(file);
}
