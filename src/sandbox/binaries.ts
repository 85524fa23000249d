import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { SetupError } from '../runtime/errors.js';
import { type Archive, ENVTEST_VERSION, envtestArchive, installArchive } from './envtest.js';
import { installFromConda, installOnce } from './install.js';

export interface Binaries {
  readonly etcd: string;
  readonly apiServer: string;
}

export interface BinaryOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly progress?: (line: string) => void;
  readonly signal?: AbortSignal | undefined;
  /** In place of the pinned envtest archive. */
  readonly archive?: Archive;
}

const CONDA_PACKAGES = ['kubernetes-server=1.34.3', 'etcd=3.4.16'];
const CONDA_FOLDER = 'conda-kubernetes-1.34.3';
const ENVTEST_FOLDER = `envtest-${ENVTEST_VERSION}`;

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders
    .filter(Boolean)
    .map((folder) => resolve(folder, file))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

export function findConda(folders: readonly string[]): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, folders)).find(Boolean);
}

function findIn(folders: readonly string[]): Binaries | undefined {
  const etcd = findProgram('etcd', folders);
  const apiServer = findProgram('kube-apiserver', folders);
  return etcd && apiServer ? { etcd, apiServer } : undefined;
}

export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  const home = env.HOME ?? homedir();
  const usual =
    process.platform === 'darwin' ? join(home, 'Library', 'Caches') : (env.LOCALAPPDATA ?? join(home, '.cache'));
  return resolve(env.XDG_CACHE_HOME?.length ? env.XDG_CACHE_HOME : usual, 'kygraph');
}

/** etcd and kube-apiserver from `KUBEBUILDER_ASSETS`, `PATH` or the cache folder, installed there if need be. */
export async function ensureBinaries({
  env = process.env,
  progress = () => undefined,
  signal,
  archive,
}: BinaryOptions = {}): Promise<Binaries> {
  const path = env.PATH?.split(delimiter) ?? [];
  const cache = cacheFolder(env);
  const present =
    findIn([env.KUBEBUILDER_ASSETS ?? '', ...path]) ??
    findIn([join(cache, CONDA_FOLDER, 'bin')]) ??
    findIn([join(cache, ENVTEST_FOLDER)]);
  if (present) return present;

  const conda = findConda(path);
  if (conda) {
    progress(`Installing ${CONDA_PACKAGES.join(' and ')} from conda-forge into ${cache} (once) ...`);
    try {
      return await install(cache, CONDA_FOLDER, 'bin', (folder) =>
        installFromConda(conda, CONDA_PACKAGES, folder, { env, progress, signal }),
      );
    } catch (error) {
      signal?.throwIfAborted();
      // conda-forge has no such builds for some platforms.
      progress(`${(error as Error).message}; trying the envtest archive instead.`);
    }
  }
  progress(`Downloading etcd and kube-apiserver ${ENVTEST_VERSION} into ${cache} (once) ...`);
  return install(cache, ENVTEST_FOLDER, '', (folder) =>
    installArchive(archive ?? envtestArchive(env.KYGRAPH_ENVTEST_MIRROR), folder, progress, signal),
  );
}

async function install(
  cache: string,
  name: string,
  bin: string,
  fill: (folder: string) => Promise<void>,
): Promise<Binaries> {
  const binaries = await installOnce(cache, name, (folder) => findIn([join(folder, bin)]), fill);
  if (!binaries) throw new SetupError(`the install into ${join(cache, name)} did not give etcd and kube-apiserver`);
  return binaries;
}
