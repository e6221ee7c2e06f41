/** Made-up conversations and notes, to try the pages with. */
const patient = (text) => ({ role: "patient", text });
const doctor = (text) => ({ role: "doctor", text });

export const conversations = [
  [
    patient(
      "Hi, I'm 34, female. I've had a bad headache for 3 days and I keep throwing up. " +
        "No fever or stiff neck.",
    ),
    patient(
      "Took tylenol 500mg twice a day, didn't help. I'm allergic to penicillin. " +
        "Could it be a migraine?",
    ),
    doctor("Sorry to hear that. Any blurred vision?"),
    patient("no"),
    doctor("It may be a migraine. I can prescribe an antiemetic, and an NSAID to take p.r.n."),
  ],
  [
    patient(
      "Hello, my son is 4 years old and has had a cough and a runny nose since Monday. " +
        "Last night his temperature was 102.4F.",
    ),
    doctor("Any wheezing or dyspnea?"),
    patient("No wheezing, but he says his left ear hurts. I gave him ibuprofen 5 ml."),
    doctor("That may be otitis media. Please come in today so that we can do an otoscopy."),
  ],
  [
    patient(
      "I'm 67 with type 2 diabetes and take metformin. My right ankle has been swollen " +
        "for 2 weeks and it's getting worse. I don't have any chest pain.",
    ),
    doctor("Unilateral edema needs an ultrasound to rule out a DVT. Do you smoke?"),
    patient("I never smoked. My blood pressure was 152/98 this morning."),
  ],
  [
    patient(
      "Hello, sorry to bother you. I'm running low on my ramipril 5mg and wondered if you could " +
        "send a refill to the usual pharmacy. Also, since last night I've had a tight pain in my " +
        "chest that spreads to my left arm. It's probably just indigestion, as we ate late.",
    ),
    doctor("Any shortness of breath?"),
    patient("yes, a bit"),
  ],
];

export const notes = [
  {
    language: "en",
    name: "Discharge summary",
    text: `Discharge summary

Reason for admission
Admitted with dyspnea on exertion and bilateral lower extremity edema. History of hypertension and atrial fibrillation, s/p CABG.

Hospital course
Echocardiogram showed a reduced ejection fraction. Chest X-ray showed a small pleural effusion, with no evidence of pneumothorax. Symptoms improved with IV diuretics. Afebrile throughout.

Medicines
Furosemide 40 mg p.o. daily
Metoprolol 25 mg p.o. b.i.d.
Acetaminophen 500 mg q6h p.r.n.

Follow-up
See cardiology in 2 weeks. Return at once for syncope or worsening orthopnea.`,
  },
  {
    language: "en",
    name: "Scan report",
    text: `MRI of the lumbar spine

Findings
Mild disc desiccation at L4-L5, with a small posterior protrusion and facet arthropathy. No spinal stenosis or spondylolisthesis. The conus medullaris is unremarkable.

Impression
Mild degenerative changes. No cause of radiculopathy is seen.`,
  },
  {
    language: "fi",
    name: "Hoitoyhteenveto (suomeksi)",
    text: `Hoitoyhteenveto

Tulosyy
Potilas tuli päivystykseen dyspnean ja rintakivun vuoksi. Anamneesissa hypertensio ja diabetes.

Hoidon kulku
EKG:ssä todettiin flimmeri. Thoraxkuvassa ei pneumoniaa. Aloitettiin antikoagulaatio ja diureetti, ja vointi koheni nopeasti.

Jatkohoito
Kontrolli kardiologian poliklinikalla kahden viikon kuluttua.`,
  },
];
