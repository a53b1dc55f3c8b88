import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** `~` is the user's home, and a relative path starts from `base`. */
export const expandPath = (path: string, base: string): string =>
  resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );

const inHome = (names: string) => names.split(/\s+/).map((name) => join(homedir(), name));
const inConfig = (names: string) =>
  [join(homedir(), '.config'), process.env.XDG_CONFIG_HOME].flatMap((folder) =>
    folder ? names.split(/\s+/).map((name) => join(folder, name)) : [],
  );
const namedBy = (variables: string) => variables.split(/\s+/).flatMap((name) => process.env[name]?.split(':') ?? []);

/** Keys and logins that no lane needs, and sockets that act with the user's rights. */
export const credentialStores = (): string[] => [
  ...inHome(`.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .git-credential-cache .pypirc
    .vault-token .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json .gem/credentials .s3cfg .boto
    .fly .wrangler .password-store .1password .colima .lima .orbstack .rd .Xauthority .mozilla
    .bash_history .zsh_history .local/share/keyrings .local/share/fish/fish_history .local/share/com.vercel.cli
    .cache/git/credential .cache/huggingface/token .cache/huggingface/stored_tokens
    Library/Cookies Library/Safari`),
  ...['Google/Chrome', 'Firefox'].map((name) => join(homedir(), 'Library/Application Support', name)),
  ...inConfig(`gh hub glab-cli git/credentials gcloud doctl hcloud op rclone sops netlify .wrangler stripe
    containers/auth.json google-chrome chromium BraveSoftware`),
  ...namedBy(`SSH_AUTH_SOCK XDG_RUNTIME_DIR GNUPGHOME GH_CONFIG_DIR DOCKER_CONFIG KUBECONFIG CLOUDSDK_CONFIG NETRC
    AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`),
  (process.env.DOCKER_HOST ?? '').replace('unix://', ''),
  `/tmp/sluice-${process.getuid?.()}`,
  // Only there is /tmp shared with the lanes.
  ...(process.platform === 'darwin' ? [`/tmp/codex-daemon-${process.getuid?.()}`] : []),
];

/** Hidden from every lane but that of the agent whose state they are. */
export const agentLogins = (): string[] => [
  ...inHome(`.claude .claude.json .claude.json.backup .codex .gemini .qwen .copilot .cursor .factory .continue
    .aider.conf.yml .aider/oauth-keys.env .local/share/opencode .local/share/amp`),
  ...inConfig('claude anthropic github-copilot cursor opencode goose amp'),
  ...namedBy('CLAUDE_CONFIG_DIR CODEX_HOME'),
];

/** Hidden from all but `setup`, which installs private packages with them. */
export const registryLogins = (): string[] => inHome('.cargo/credentials .cargo/credentials.toml');

/** Emptied rather than removed, because Yarn refuses an .npmrc that names an unset variable. */
export const REGISTRY_TOKENS =
  /^(GH_(ENTERPRISE_)?TOKEN|GITHUB_TOKEN|GITLAB_TOKEN|NPM_TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_\w+|CARGO_REGISTRY_TOKEN|npm_config_.*_(auth|authToken|password))$/i;

/** Set for the sake of something that is hidden. */
export const HIDDEN_SOCKETS = ['SSH_AUTH_SOCK', 'DBUS_SESSION_BUS_ADDRESS', 'DISPLAY', 'WAYLAND_DISPLAY', 'TMUX'];
