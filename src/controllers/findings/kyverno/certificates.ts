import { X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { textAt } from '../../../engine/values/record.js';
import { shellWord } from '../../../formats/shell.js';
import { certificatesIn } from '../../../kube/config/certificates.js';
import { groupBy } from '../../../runtime/group-by.js';
import type { JsonRecord } from '../../../runtime/json.js';
import type { KyvernoDeployment } from '../../installation/deployment.js';
import type { Webhook } from '../../installation/webhooks.js';
import { timeOf } from '../../../formats/time-text.js';
import { faultId, referenceTo } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerName, inNamespace, TELL_OPERATORS } from '../wording.js';
import { kubectlFor } from './controllers.js';
import type { ServingCertificates } from './serving-certificates.js';
import { isInUse, type Kyverno, type KyvernoController } from './survey.js';
import { describeOutage } from './webhooks.js';

const SECRET = { group: '', version: 'v1', resource: 'secrets', kind: 'Secret' };
/** Kyverno renews a certificate 15 days ahead, and looks twice a day. One that gets nearer has been missed. */
const EXPIRING_MS = 14 * 86_400_000;
/** A renewal replaces the two Secrets and the webhooks' bundles one after another. */
const RENEWAL_MS = 25_000;
const CHECK = "The serving certificates of Kyverno's webhooks";

interface Defect {
  readonly code: 'webhook-certificate-expired' | 'webhook-certificate-untrusted' | 'webhook-certificate-expiring';
  readonly what: string;
  readonly since: number | undefined;
}

/** By the base64 of their PEM text. */
const parsed = new LRUCache<string, readonly X509Certificate[]>({
  max: 32,
  memoMethod: (text) => certificatesIn(Buffer.from(text, 'base64')).map((pem) => new X509Certificate(pem)),
});

const endOf = ({ validTo }: X509Certificate): number => Date.parse(validTo);

function expiryOf(name: string, endsAt: number, now: number): Defect | undefined {
  if (endsAt <= now)
    return { code: 'webhook-certificate-expired', what: `${name} expired at ${timeOf(endsAt)}`, since: endsAt };
  if (endsAt - now > EXPIRING_MS) return undefined;
  return { code: 'webhook-certificate-expiring', what: `${name} expires at ${timeOf(endsAt)}`, since: undefined };
}

/** `chain` is empty if the serving certificate is not known. */
function defectsOf(caBundle: string, chain: readonly X509Certificate[], now: number): Defect[] {
  const authorities = parsed.memo(caBundle);
  const issuers = authorities.filter((writeGate) => chain.some((link) => link.verify(writeGate.publicKey)));
  const [leaf] = chain;
  const untrusted = (what: string): Defect => ({ code: 'webhook-certificate-untrusted', what, since: undefined });
  if (authorities.length === 0) return [untrusted('caBundle holds no certificate')];
  return [
    // A bundle keeps an old authority beside the one that replaces it.
    expiryOf('certificate authority', Math.max(...(issuers.length > 0 ? issuers : authorities).map(endOf)), now),
    leaf && expiryOf('serving certificate', endOf(leaf), now),
    leaf && issuers.length === 0 ? untrusted('serving certificate is not signed by its caBundle') : undefined,
  ].filter((defect) => defect !== undefined);
}

function renewal(deployment: KyvernoDeployment | undefined): string[] {
  const secrets = [deployment?.caSecret, deployment?.tlsSecret].filter((name) => name !== undefined);
  if (!deployment || secrets.length === 0) return [];
  return [
    `kubectl delete secret ${secrets.map(shellWord).join(' ')}${inNamespace(deployment.namespace)}`,
    kubectlFor(deployment, 'rollout restart'),
  ];
}

/** As the webhook presents it or, where that cannot be reached, as its Secret has it. Empty if it is not known. */
function servingChain(
  inspection: Inspection,
  { deployment, state, webhooks = [] }: KyvernoController,
  certificates: ServingCertificates,
): readonly X509Certificate[] {
  const address = webhooks.find((webhook) => webhook.address)?.address;
  const served = address ? certificates.at(address) : 'unreachable';
  if (served === undefined) inspection.waitFor(CHECK);
  if (served !== 'unreachable') return served ?? [];
  if (!deployment?.tlsSecret || state !== 'running') return [];
  const { namespace, tlsSecret } = deployment;
  const selection = { resource: SECRET, namespace, fieldSelector: `metadata.name=${tlsSecret}` };
  const decode = (secret: JsonRecord): string => textAt(secret, 'data', 'tls.crt');
  const advice = `Let it connect to the webhook, or list and watch the Secret ${tlsSecret}.`;
  const [chain = ''] = inspection.watch(CHECK, { ...selection, decode }, advice) ?? [];
  return parsed.memo(chain);
}

function checkController(
  inspection: Inspection,
  controller: KyvernoController,
  webhooks: readonly Webhook[],
  chain: readonly X509Certificate[],
): void {
  const { component, deployment } = controller;
  const { now } = inspection;
  const secret = deployment?.tlsSecret ? { namespace: deployment.namespace, name: deployment.tlsSecret } : undefined;
  const defects = [...groupBy(webhooks, ({ caBundle }) => caBundle)].flatMap(([caBundle, called]) =>
    defectsOf(caBundle, chain, now).map((defect) => ({ ...defect, called })),
  );
  const defect = defects.find(({ code }) => code !== 'webhook-certificate-expiring') ?? defects[0];
  if (!defect) return;
  const { code, what, since, called } = defect;
  const isBroken = code !== 'webhook-certificate-expiring';
  const isAdmission = component === 'admission-controller';
  inspection.report({
    id: faultId('certificate', component),
    evidence: [{ audiences: [isBroken && isAdmission ? 'everyone' : 'operators'], since }],
    graceMs: code === 'webhook-certificate-untrusted' ? RENEWAL_MS : undefined,
    describe: (_, isOperator) => ({
      code,
      severity: isBroken && isAdmission ? 'CRITICAL' : 'WARNING',
      summary:
        `The API server ${isBroken ? 'cannot' : 'will soon be unable to'} call the webhooks of ${controllerName(component)}: their ${what}.` +
        (isBroken
          ? ` ${describeOutage(called, isOperator)}`
          : ' Writes that they cover will then fail, or go unchecked.'),
      remedy: isOperator
        ? 'If cert-manager or you supply the certificates, renew them there. Otherwise delete their Secrets and restart the controller, which makes new ones.'
        : TELL_OPERATORS,
      commands: isOperator ? renewal(deployment) : [],
      subjects: isOperator
        ? [...(secret ? [referenceTo(SECRET, secret)] : []), ...called.map(({ configuration }) => configuration)]
        : [],
    }),
  });
}

export function checkCertificates(inspection: Inspection, kyverno: Kyverno, certificates: ServingCertificates): void {
  for (const controller of Object.values(kyverno).filter(isInUse)) {
    // With no bundle, the API server trusts its own system's authorities, which are not known here.
    const webhooks = (controller.webhooks ?? []).filter(({ caBundle }) => caBundle !== '');
    if (webhooks.length > 0)
      checkController(inspection, controller, webhooks, servingChain(inspection, controller, certificates));
  }
}
