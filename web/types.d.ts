// What the daemon sends, for the type checker. docs/protocol.md is the reference.

type Value = number | boolean | string;
type Values = Record<string, Value>;
type Attributes = Record<string, Value>;

interface Parameter {
  name: string;
  label: string;
  help: string;
  type: 'number' | 'integer' | 'boolean' | 'choice' | 'text';
  unit: string;
  scope: 'global' | 'filter';
  applies: boolean;
  active: boolean;
  default: Value;
  min: number;
  max: number;
  scale: 'linear' | 'log' | 'memory';
  fader_min: number;
  zero_is_off?: boolean;
  choices: string[];
}

interface Description {
  filter: string;
  filter_rate: number;
  array_cm?: number[][] | null;
  filters: { name: string; summary: string }[];
  parameters: Parameter[];
}

interface Meters {
  mse_db: number;
  mse_ratio: number;
  band_gain_db: number[] | null;
  weighted_gain_db: number | null;
  gain_exact: boolean;
  input_peak_db: number[];
  input_clip: boolean[];
  output_peak_db: number;
  output_clip: boolean;
  talking: boolean;
  talker_deg: number | null;
  echo_removed_db: number | null;
  noise_deg: number | null;
  leveller_db: number;
  beam_db: number[];
}

interface Check {
  id: string;
  severity: 'error' | 'warning' | 'info' | 'good';
  text: string;
  advice: string;
  deg?: number;
}

interface Status {
  version: string;
  name: string;
  demo: boolean;
  jack: { connected: boolean; rate: number; period: number; realtime: boolean };
  latency_ms: number;
  load: number;
  xruns: number;
  resets: number;
  checks: Check[];
  wiring: {
    inputs: string[];
    outputs: string[];
    speakers: string[];
    automatic: boolean;
    fallback: boolean;
    microphones: number;
    aliases: Record<string, string>;
    connected: Record<string, string[]>;
  };
  microphone: { on: boolean; name: string; available: boolean; reason: string };
  array: { given: string; running: string | null; devices: { name: string; summary: string }[] };
  autostart: boolean | null;
  scene: { name: string; choices: { name: string; summary: string }[] } | null;
  ports: { sources: string[]; sinks: string[] };
  recording: { name: string; seconds: number } | null;
  clients: { websocket: number; osc: number };
}

interface Preset {
  name: string;
  builtin: boolean;
  summary: string;
}

interface Recording {
  name: string;
  seconds: number;
  bytes: number;
  active: boolean;
  cut_short?: string;
}

/** What passes through events.js. */
interface Events {
  // The daemon's notifications.
  changed: Values;
  describe: Description;
  meters: Meters;
  status: Status;
  presets: { presets: Preset[]; loaded: string | null; modified: boolean };
  recordings: {
    recordings: Recording[];
    used_bytes: number;
    max_bytes: number;
    max_seconds: number;
  };
  audio: ArrayBuffer;

  // The page's own.
  link: 'online' | 'offline' | 'unpaired' | 'rejected';
  /** Why the daemon cannot be reached although it runs, or empty. */
  obstacle: string;
  /** A reading to draw, or null when readings have stopped. Numbers change only `withText`. */
  reading: { meters: Meters; withText: boolean } | null;
  /** Some value to show has changed. If this page has just asked for it, its name. */
  values: string | void;
  /** The daemon has changed these parameters. */
  applied: string[];
}

/** A fader's travel, from 0 to 1. */
interface Scale {
  steps: number;
  position(value: number): number;
  value(position: number): number;
}

interface Navigator {
  audioSession?: { type: string };
}
