import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { SetupError } from '../../runtime/errors.js';
import { cacheFolder, findProgram } from '../binaries.js';
import { type InstallContext, installOnce } from '../install.js';
import { buildKyverno, KYVERNO_VERSION } from './build.js';

/** Paths. The controllers go by their Deployments' `app.kubernetes.io/component` label, less `-controller`. */
export interface KyvernoPrograms {
  readonly admission: string;
  readonly background: string;
  readonly reports: string;
  readonly cleanup: string;
  readonly cli: string;
  /** The Helm chart, rendered with its default values. */
  readonly chart: string;
}

const CACHED_FOLDER = `kyverno-${KYVERNO_VERSION}`;

function lookIn(folder: string): { readonly programs: KyvernoPrograms; readonly missing: readonly string[] } {
  const missing: string[] = [];
  const found = (name: string, path: string | undefined): string => {
    if (!path) missing.push(name);
    return path ?? '';
  };
  const program = (name: string): string => found(name, findProgram(name, [folder]));
  const chart = resolve(folder, 'chart.yaml');
  const programs = {
    admission: program('kyverno'),
    background: program('background-controller'),
    reports: program('reports-controller'),
    cleanup: program('cleanup-controller'),
    cli: program('kubectl-kyverno'),
    chart: found('chart.yaml', existsSync(chart) ? chart : undefined),
  };
  return { programs, missing };
}

function findIn(folder: string): KyvernoPrograms | undefined {
  const { programs, missing } = lookIn(folder);
  return missing.length === 0 ? programs : undefined;
}

/** Kyverno from `KYVERNO_DIR`, which must then be whole, or else from the cache folder. It installs nothing. */
export function findKyverno(env: NodeJS.ProcessEnv = process.env): KyvernoPrograms | undefined {
  if (!env.KYVERNO_DIR) return findIn(join(cacheFolder(env), CACHED_FOLDER));
  const { programs, missing } = lookIn(env.KYVERNO_DIR);
  if (missing.length === 0) return programs;
  throw new SetupError(
    `KYVERNO_DIR (${env.KYVERNO_DIR}) has no usable ${missing.join(', ')}; unset it to have Kyverno built instead`,
  );
}

/** As `findKyverno`, but builds Kyverno into the cache folder if need be. */
export async function ensureKyverno({
  env = process.env,
  progress = () => undefined,
  signal,
}: Partial<InstallContext> = {}): Promise<KyvernoPrograms> {
  const present = findKyverno(env);
  if (present) return present;
  const cache = cacheFolder(env);
  const path = env.PATH?.split(delimiter) ?? [];
  const programs = await installOnce(cache, CACHED_FOLDER, findIn, (folder, scratch) =>
    buildKyverno({ cache, folder, scratch, path }, { env, progress, signal }),
  );
  if (!programs) throw new SetupError(`the install into ${join(cache, CACHED_FOLDER)} did not give all of Kyverno`);
  return programs;
}
