import { texts } from "../../core/language.js";

const lower = (phrase) => `${phrase}`.toLowerCase();

export const t = texts({
  nodes: ["Nodes", "Noder"],
  count: [({ serving, all }) => `${serving} of ${all} serving`, ({ serving, all }) => `${serving} av ${all} i drift`],
  serving: ["Serving", "I drift"],
  silent: ["Silent", "Svarer ikke"],
  stopped: ["Stopped", "Stoppet"],
  retired: ["Being retired", "Avvikles"],
  heard: [({ at }) => `Last heard ${at}`, ({ at }) => `Sist hørt ${at}`],
  version: [({ number }) => `version ${number}`, ({ number }) => `versjon ${number}`],
  gateOn: [({ gate, node }) => `${gate} on ${node}`, ({ gate, node }) => `${gate} på ${node}`],
  was: [({ state }) => `Was ${lower(state)}`, ({ state }) => `Sist: ${lower(state)}`],
  refused: [({ refused }) => `${refused} refused`, ({ refused }) => `${refused} avvist`],
  pauseAll: ["Pause all", "Sett alle på pause"],
  resumeAll: ["Resume all", "Fortsett alle"],
  pausedOnAll: [
    "It is paused on all nodes, so it must be resumed on all.",
    "Pausen gjelder alle noder, så den må oppheves for alle.",
  ],

  silentMeans: [
    "Its jobs may still be running, and count against their owners. Start it again, or retire it if it is gone for good.",
    "Jobbene der kan fortsatt kjøre, og teller mot eiernes grenser. Start noden igjen, eller avvikle den hvis den er borte for godt.",
  ],
  stoppedMeans: [
    "It was shut down, and takes no jobs. Retire it if it will not be started again.",
    "Den er slått av og tar ikke imot jobber. Avvikle den hvis den ikke skal startes igjen.",
  ],
  retiredMeans: [
    "Its jobs are being ended. If it stays here, retire it again.",
    "Jobbene der blir avsluttet. Hvis den blir stående her, avvikler du den på nytt.",
  ],
  retire: ["Retire", "Avvikle"],
  retireTitle: [({ node }) => `Is the node ${node} gone for good?`, ({ node }) => `Er noden ${node} borte for godt?`],
  retireMeans: [
    "You vouch that the node and every process on it are gone. Tympan cannot check this, and records your word as the proof. " +
      "Its unfinished jobs fail and cannot be retried, and their owners can start new ones. This cannot be undone.",
    "Du går god for at noden og alle prosessene på den er borte. Tympan kan ikke kontrollere det, og lagrer bekreftelsen din som bevis. " +
      "Uferdige jobber der feiler og kan ikke prøves på nytt, og eierne kan starte nye. Dette kan ikke angres.",
  ],
  retireYes: ["Retire the node", "Avvikle noden"],
});
