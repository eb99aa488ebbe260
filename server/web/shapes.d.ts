// The parts of the API's replies that the console reads. /openapi.json has the whole of them.

type Child = Node | string | number | false | null | undefined | Child[];
type Cell = string | number | null;
/** The id of each entity by its name. */
type Names = Record<string, string>;

interface Me {
  _id: string;
  name: string;
  administrator: boolean;
}
interface Failure {
  statusCode: number;
  statusMessage: string;
  code: string;
  index?: number;
  problems?: { code: string; property?: string; message: string; hint: string }[];
}
interface Value {
  _id?: string;
  string?: string;
  number?: number;
  boolean?: boolean;
  reference?: string;
  date?: string;
  datetime?: string;
  filename?: string;
  language?: string;
  generated?: boolean;
  entity_type?: string;
  abiline_role?: string | true;
}
type Entity = { _id: string } & Record<string, Value[] | undefined>;
interface Definition {
  name: string;
  label: string;
  type: string;
  mandatory: boolean;
  list: boolean;
  search: boolean;
  multilingual: boolean;
  writable: boolean;
  hasDefault: boolean;
  decimals: number | null;
  referenceQuery: string | null;
  set: string[];
  formula: string | null;
  target: string | null;
}
interface EntityType {
  name: string;
  label: string;
  plural: string;
  properties: Definition[];
  guardedBy?: string[];
}
interface Change {
  entity: string;
  name?: string;
  action: "create" | "update" | "delete";
  property: string;
  before: Value[];
  after: Value[];
}
/** A property's value as an operation takes it. */
interface Given {
  type: string;
  string?: string;
  number?: number;
  boolean?: boolean;
  date?: string;
  datetime?: string;
}
interface Operation {
  op: string;
  tempId?: string;
  params: { _id?: string; properties?: Given[]; entities?: { _id?: string; properties?: Given[] }[] };
  description: string;
  changes?: Change[];
  effects?: Change[];
  result?: Record<string, unknown>;
  bulk?: { count: number };
  warnings?: { message: string; hint: string }[];
}
interface PublishedApi {
  version: string;
  _id: string;
  path: string;
  tool: string;
  sql: string;
  documentation: string;
  protocols: string[];
  authentication: string;
  environment: string;
  live: boolean;
  source?: string;
  cacheSeconds: number;
  parameters: Parameter[];
}
interface Card {
  _id: string;
  risk: string;
  agent?: string;
  agentRevoked?: boolean;
  createdAt: string;
  expiresAt: string;
  operations: Operation[];
  status: "pending" | "confirming" | "confirmed" | "rejected" | "replaced" | "expired" | "undone";
  api?: { before?: PublishedApi; after?: PublishedApi };
  tasks?: Task[];
  outcome?: {
    results: { _id?: string; tempId: string; key?: string; result?: Record<string, unknown> }[];
    executionId?: string;
    error?: Failure;
  };
}
interface Task {
  op: string;
  description: string;
  entry?: object;
  question?: object;
  changes?: Change[];
  bulk?: Operation["bulk"];
  app?: string;
  grants?: { apis: string[]; rateLimit: number; ipAllowlist: string[] };
}
interface Answer {
  sql: string;
  columns: string[];
  rows: Cell[][];
  truncated: boolean;
  chart?: { kind: string; columns: string[]; svg?: string };
  confidence?: string;
  how?: string;
  alternative?: Answer;
  title?: string;
  source?: string;
}
interface Feedback {
  _id: string;
  user: string;
  at: string;
  question: string;
  sql: string;
  source?: string;
  verdict: string;
}
interface Trace {
  kind: string;
  name: string;
  latencyMs: number;
  success: boolean;
  summary: string;
  input?: string;
}
interface Said {
  role: string;
  content: string;
  lead?: string;
  source?: string;
  entities?: Names;
  result?: Answer;
  earlierResults?: Answer[];
  changesNothing?: boolean;
  card?: string;
  trace?: Trace[];
  error?: Failure;
}
interface Conversation {
  _id: string;
  title: string | null;
  busy: boolean;
  source?: string;
  messages: Said[];
  cards: Card[];
}
interface Call {
  at: string;
  user: string;
  kind: string;
  via: string;
  source?: string;
  dataSource?: string;
  confidence?: string;
  scenario?: string;
  name?: string;
  input?: string;
  latencyMs: number;
  tokens: number;
  success: boolean;
  reason?: string;
  cause?: string;
}
interface Use {
  _id: string;
  name?: string;
  total: number;
  failed: number;
  tokens: number;
}
interface CallReport {
  people: Use[];
  agents: Use[];
  apps: Use[];
  apis: Use[];
  from: string;
  to: string;
  scenarios: { scenario: string | null; total: number; succeeded: number; successRate: number }[];
  failures: { scenario: string | null; reason: string; count: number }[];
  latencyMs: { p50: number; p95: number } | null;
  tokens: { days: { date: string; tokens: number }[]; thisMonth: number; limit: number | null };
  proposals: { proposed: number; confirmed: number; rejected: number; undone: number };
  answers: { high: number; low: number; right: number; wrong: number };
}
interface SemanticEntry {
  version: string;
  _id: string;
  kind: string;
  name?: string;
  synonyms?: string[];
  type?: string;
  condition?: string;
  expression?: string;
  question?: string;
  source?: string;
  sql?: string;
}
interface Agent {
  version: string;
  creator: string;
  code: string;
  tools: string[];
  writeGrants: string[];
}
interface Application {
  version: string;
  code: string;
  mcpEnabled: boolean;
  creator: string;
  credentials: AppCredential[];
}
interface AppCredential {
  version: string;
  _id: string;
  label?: string;
  apis: string[];
  rateLimit: number;
  ipAllowlist: string[];
  createdAt: string;
}
interface Parameter {
  name: string;
  type: string;
  required: boolean;
  description?: string;
}
interface Question {
  chart?: string;
  _id?: string;
  user?: string;
  title: string;
  sql: string;
  source?: string;
  shared?: boolean;
}
interface Executed {
  executionId: string;
  error?: Failure;
}
/** What changes one property, as `update_each` takes it. */
interface Edit {
  properties: Record<string, unknown>[];
  remove: string[];
}
/** For one value. `read` gives nothing if it is empty, and throws a sentence if it cannot be read. */
interface Control {
  element: HTMLElement;
  input: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
  read: () => Promise<Value | undefined>;
}
interface Mention {
  _id: string;
  name: string;
}
interface Person extends Mention {
  email: string | null;
  login: string | null;
  administrator: boolean;
  disabled: boolean;
  status: "active" | "invited" | "uninvited" | "disabled";
  roles: Record<string, string | undefined>;
}
interface RoleType {
  name: string;
  label: string;
  managed: boolean;
  canGive: boolean;
}
interface Reason {
  kind: "direct" | "parent" | "role" | "administrator";
  right: string;
  through?: Mention;
}
interface Audience {
  people: (Mention & { right: string; disabled: boolean; reasons: Reason[] })[];
  sharing: "private" | "domain" | "public";
  denied: Mention[];
}
interface ImportQuestion {
  question: string | null;
  answers: Record<string, string | number | null>[];
}
interface ImportColumn extends ImportQuestion {
  name: string;
  property: string | null;
  kind: string | null;
  new: boolean;
  ignored: boolean;
  target: string | null;
  targetKey: string | null;
  dateOrder: string | null;
  decimal: string | null;
  percent: string | null;
  note: string | null;
}
interface ImportSheet extends ImportQuestion {
  name: string;
  type: string;
  new: boolean;
  skip: boolean;
  key: string | null;
  headerRow: number;
  leftOut: string[];
  notes: string[];
  clashes: string | null;
  columns: ImportColumn[];
}
interface ImportRow {
  sheet: string;
  row: number;
  _id?: string;
  name?: string;
  changes: { property: string; before: string; after: string }[];
}
interface Import {
  _id: string;
  status: "checking" | "pending" | "applying" | "applied" | "failed" | "undoing" | "undone" | "rejected";
  createdAt: string;
  byName?: string;
  fileName: string | null;
  failure?: string;
  type: string;
  progress: { done: number; total: number };
  counts: { new: number; changed: number; unchanged: number; refused: number; removed: number };
  appliedRows?: number;
  sheets: ImportSheet[];
  questions: string[];
  diff: ImportRow[];
  problems: { sheet: string; row: number; column: string | null; cell: string | null; message: string; hint: string }[];
  problemCount: number;
}
interface OfferedSource {
  name: string;
  kind: string;
  tables: string[];
}
interface ManagedSource extends OfferedSource {
  version: string;
  hiddenColumns: string[];
  people: string[];
  everyone: boolean;
  warnings: string[];
}
interface SourceTable {
  name: string;
  columns: { name: string }[];
}

type EventKind = "add" | "edit" | "delete";

interface Webhook {
  _id: string;
  type: string | null;
  events: EventKind[];
  url: string | null;
  secret: string | null;
  plugin: boolean;
  paused: boolean;
}

interface Delivery {
  to: string;
  event: EventKind;
  entity: string | null;
  at: string;
  status: "waiting" | "delivered" | "failed";
  attempts: number;
  dueAt: string | null;
  failure: string | null;
}
