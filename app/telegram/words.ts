/** What the bot itself says, in each language. */
import type { Environment } from '../../src/config/home.ts';
import type { Language } from '../../src/config/words.ts';
import type { Decided } from '../../src/journal/decisions.ts';
import { languageOf, PHRASES } from '../../supervisors/alerts/phrases.ts';
import { TOO_LATE } from '../operations/approvals.ts';

const en = {
  help: 'Write to talk with your agent, or reply to a report to talk with the agent that wrote it.',
  commands: {
    status: 'the fleet at a glance',
    new: 'start this conversation afresh',
    agent: 'talk with another agent, as in /agent news',
    approvals: 'show what waits for your decision',
    pause: "skip one agent's due times, as in /pause news",
    halt: 'stop everything, now',
    resume: 'lift the halt; or, with a name, let that agent go on',
    help: 'this list',
  },
  afresh: 'This conversation starts afresh.',
  talkingTo: (agent: string) => `You are talking with ${agent}.`,
  chooseAgent: (agents: string[]) =>
    agents.length > 0
      ? `Choose an agent with /agent NAME: ${agents.join(', ')}`
      : 'No agent has a model to talk with. /help lists what works without one.',
  noApprovals: PHRASES.en.noApprovals,
  moreApprovals: (more: number) => `${more} more are waiting.`,
  pauseWhom: 'Name the agent, as in /pause news. To stop everything, send /halt.',
  paused: (agent: string) => `${agent} is paused. To undo that: /resume ${agent}`,
  resumed: (agent: string) => `${agent} goes on.`,
  halted: 'The fleet is halted. Nothing runs until you send /resume.',
  unhalted: 'The fleet is running.',
  resumeOutdated:
    'That /resume came late, or before a /halt, so it was passed over. Send it again if you still want it.',
  writtenAgo: (time: string) =>
    `[arnes] This was written ${time} ago, and has only now arrived. If its moment may have passed, ask before you act.`,
  notDone: (why: string) => `That was not done: ${why}`,

  onlyText: 'I can take text, documents and photos, but not that.',
  lookAtThis: 'The owner has sent this with no comment. Say briefly what it is, and ask what to do with it.',
  fileTooLarge: (name: string) => `${name} is over the 20 MB that Telegram gives to a bot.`,
  fileNotSaved: (name: string, why: string) => `${name} could not be saved (${why}).`,
  fileGone: (name: string) => `The file ${name} belongs here, but its copy is no longer on this machine.`,
  fileRefused: (name: string, why: string) => `The file ${name} could not be sent. ${why}`,

  approve: '✅ Approve',
  deny: '✖️ Deny',
  settled: {
    approved: '✅ Approved',
    denied: '✖️ Denied',
    expired: '⌛ Expired',
    cancelled: '✖️ Cancelled',
    unknown: 'No longer known',
  },
  tooLate: (id: string, state: Decided['state']) => `Approval ${id} ${TOO_LATE[state]}.`,
  goAhead: '▶️ Go ahead',
  goingAhead: '▶️ Going ahead',
  goAheadTask: (tools: string[]) =>
    `Go ahead with your draft, as it stands.${tools.length > 0 ? ` You now also have: ${tools.join(', ')}.` : ''}`,
  draftGone: 'That draft is no longer kept.',

  status: {
    halted: '⛔ The fleet is halted. /resume lifts that.',
    diskFull: '⛔ The fleet is halted, as its disk is nearly full. It goes on by itself when there is room.',
    agents: (well: number, all: number) => `🟢 ${well} of ${all} agents are normal.`,
    modes: { normal: 'normal', degraded: 'degraded', dead: 'dead' },
    aside: (host: string) => `A worker on ${host} takes no runs`,
    paused: (agents: string) => `⏸ ${PHRASES.en.paused(agents)}`,
    approvals: (count: number) => `✋ Waiting for your decision: ${count}. /approvals`,
    spent: (spent: string, budget: string) => `Spent today: ${spent} of ${budget}.`,
    next: 'Next:',
  },
};

const TARDE: typeof TOO_LATE = {
  approved: 'ya fue aprobada',
  denied: 'ya fue rechazada',
  expired: 'ha caducado: pasó su plazo, así que la llamada se canceló',
  cancelled: 'ya no hace falta: su ejecución se canceló',
  unknown: 'ya no se conoce',
  pending: 'no se pudo decidir',
};

const es: typeof en = {
  help: 'Escribe para hablar con tu agente, o responde a un informe para hablar con el agente que lo escribió.',
  commands: {
    status: 'la flota de un vistazo',
    new: 'empezar esta conversación de cero',
    agent: 'hablar con otro agente, como en /agent noticias',
    approvals: 'ver lo que espera tu decisión',
    pause: 'saltar los horarios de un agente, como en /pause noticias',
    halt: 'detenerlo todo, ahora',
    resume: 'levantar la detención; o, con un nombre, reanudar ese agente',
    help: 'esta lista',
  },
  afresh: 'Esta conversación empieza de cero.',
  talkingTo: (agent) => `Estás hablando con ${agent}.`,
  chooseAgent: (agents) =>
    agents.length > 0
      ? `Elige un agente con /agent NOMBRE: ${agents.join(', ')}`
      : 'Ningún agente tiene un modelo con el que hablar. /help muestra lo que funciona sin uno.',
  noApprovals: PHRASES.es.noApprovals,
  moreApprovals: (more) => `Hay ${more} más en espera.`,
  pauseWhom: 'Indica el agente, como en /pause noticias. Para detenerlo todo, envía /halt.',
  paused: (agent) => `${agent} está en pausa. Para deshacerlo: /resume ${agent}`,
  resumed: (agent) => `${agent} continúa.`,
  halted: 'La flota está detenida. Nada se ejecuta hasta que envíes /resume.',
  unhalted: 'La flota está en marcha.',
  resumeOutdated:
    'Ese /resume llegó tarde, o antes de un /halt, así que se pasó por alto. Envíalo de nuevo si aún lo quieres.',
  writtenAgo: (time) =>
    `[arnes] Esto se escribió hace ${time} y acaba de llegar. Si su momento pudo haber pasado, pregunta antes de actuar.`,
  notDone: (why) => `No se hizo: ${why}`,

  onlyText: 'Puedo recibir texto, documentos y fotos, pero eso no.',
  lookAtThis: 'El dueño envió esto sin comentarios. Di brevemente qué es y pregunta qué hacer con ello.',
  fileTooLarge: (name) => `${name} supera los 20 MB que Telegram entrega a un bot.`,
  fileNotSaved: (name, why) => `No se pudo guardar ${name} (${why}).`,
  fileGone: (name) => `Aquí iba el archivo ${name}, pero su copia ya no está en esta máquina.`,
  fileRefused: (name, why) => `No se pudo enviar el archivo ${name}. ${why}`,

  approve: '✅ Aprobar',
  deny: '✖️ Rechazar',
  settled: {
    approved: '✅ Aprobada',
    denied: '✖️ Rechazada',
    expired: '⌛ Caducada',
    cancelled: '✖️ Cancelada',
    unknown: 'Ya no se conoce',
  },
  tooLate: (id, state) => `La aprobación ${id} ${TARDE[state]}.`,
  goAhead: '▶️ Adelante',
  goingAhead: '▶️ En marcha',
  goAheadTask: (tools) =>
    `Sigue adelante con tu borrador, tal como está.${tools.length > 0 ? ` Ahora también tienes: ${tools.join(', ')}.` : ''}`,
  draftGone: 'Ese borrador ya no se conserva.',

  status: {
    halted: '⛔ La flota está detenida. /resume la reanuda.',
    diskFull:
      '⛔ La flota está detenida, porque su disco está casi lleno. Seguirá por sí sola cuando haya espacio.',
    agents: (well, all) => `🟢 ${well} de ${all} agentes están normales.`,
    modes: { normal: 'normal', degraded: 'degradado', dead: 'caído' },
    aside: (host) => `Un trabajador en ${host} no toma ejecuciones`,
    paused: (agents) => `⏸ ${PHRASES.es.paused(agents)}`,
    approvals: (count) => `✋ Esperan tu decisión: ${count}. /approvals`,
    spent: (spent, budget) => `Gasto de hoy: ${spent} de ${budget}.`,
    next: 'Próximos:',
  },
};

export type Words = typeof en;

export const wordsFor = (language: Language | undefined, env: Environment): Words =>
  ({ en, es })[languageOf(language, env)];
