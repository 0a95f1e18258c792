name: IAM knowledge construction
description: >-
  How far a comment in an online discussion goes in building knowledge, from none, through sharing and
  challenging ideas, to bringing them together.
credit: >-
  The categories and indicators are those of "Analysing Knowledge Construction in Online Learning: Adapting the
  Interaction Analysis Model for Unstructured Large-Scale Discourse", which builds on Gunawardena, Lowe and
  Anderson (1997) and Nguyen and Diederich (2023). The wording of the definitions is Tercet's. The examples, in every
  language, are model-written and model-labelled.
dimensions:
  - name: Knowledge construction
    ordered: true
    instructions: >-
      Give each comment one category. They rise from NonKC through Share and Explore to Integrate, and where a
      comment shows more than one, the highest wins: thanks followed by an objection is Explore. Judge what
      the comment does, not whether it is correct.
    codes:
      - name: NonKC
        key: "1"
        colour: "#8a8f98"
        aliases: [Non-KC, Non KC, Non-knowledge construction]
        definition: The comment is social, emotional or off the subject, and says nothing about the ideas being taught.
        exclusions:
          - Any remark or question about the subject matter lifts the comment to Share at least.
        indicators:
          - name: Express emotion
            definition: A feeling or an outsized reaction, with no idea or argument in it.
            exclusion: A feeling that passes judgment on the claim being made is Share or Explore.
          - name: Socialise or acknowledge others
            definition: A hello, thanks, praise or encouragement that takes no view on the subject.
            exclusion: If it also weighs up the content, it is Share or Explore.
          - name: Produce irrelevant or incoherent content
            definition: Stray characters, drawn-out letters or scraps from which no meaning can be had.
            exclusion: If some part says something about the subject, it is Share or Explore.
          - name: Ask unrelated questions to the learning content
            definition: A question about the presenter, the site or some other matter.
            exclusion: A question about the ideas is Share, and one that disputes them is Explore.
      - name: Share
        key: "2"
        aliases: [Sharing, Share ideas]
        definition: The comment adds a view, a fact, an experience or a question on the subject, and neither disputes nor combines ideas.
        exclusions:
          - Doubt or contradiction makes it Explore.
          - Weighing or combining several ideas makes it Integrate.
        indicators:
          - name: State an opinion or observation
            definition: What the writer thinks or has noticed, with no dispute, argument or drawing together.
            exclusion: A rebuttal is Explore; a drawing together of ideas is Integrate.
          - name: Express simple agreement
            definition: Assent, with no grounds and nothing added.
            exclusion: Assent backed by grounds is Explore or Integrate.
          - name: Provide simple example or information
            definition: A single further fact or case, not offered to win a point.
            exclusion: Used to dispute or test a claim, it is Explore; set against other sources, Integrate.
          - name: Ask for clarification
            definition: A request to have something explained, which does not suggest that it is wrong.
            exclusion: A question that doubts the facts or the logic is Explore.
          - name: Identify a problem or issue
            definition: Names a difficulty or something unclear, and leaves the argument itself unjudged.
            exclusion: An outright challenge is Explore; putting remedies together is Integrate.
      - name: Explore
        key: "3"
        aliases: [Exploring, Explore dissonances]
        definition: The comment disputes, doubts or defends a claim, from one side and with little support.
        exclusions:
          - A question that only seeks information is Share.
          - Weighing several sides, or building a new account, makes it Integrate.
        indicators:
          - name: Express disagreement
            definition: Rejects or doubts a claim, and makes no attempt to reconcile the views.
            exclusion: If it combines views or offers a new way to see the matter, it is Integrate.
          - name: Question or probe another statement
            definition: A question that tests whether a claim is true, follows or has support.
            exclusion: A plain request for information is Share.
          - name: Defend one's position with minimal support
            definition: Holds to a view on a reason or two, with no real comparison of alternatives.
            exclusion: If it sets several views against each other, it is Integrate.
      - name: Integrate
        key: "4"
        aliases: [Integrating, Integration, Negotiate]
        definition: The comment sorts out concepts, weighs or joins several ideas, or shows how the writer's understanding has changed and what follows from it.
        exclusions:
          - An argument from one piece of evidence is Explore.
          - Naming a term, picking a side or reporting that something was learned is Share.
        indicators:
          - name: Clarify concepts or terms
            definition: Sharpens or repairs the understanding of an idea by placing it in a wider picture.
            exclusion: Merely supplying the right word is Share.
          - name: Propose or synthesise integrative statements
            definition: Joins several views or findings into a fresh explanation or a middle position.
            exclusion: Merely siding with one view is Share.
          - name: Evaluate statements by comparing perspectives, experiences, or information sources
            definition: Reaches a conclusion by setting sources, outcomes or viewpoints side by side.
            exclusion: Resting on one piece of evidence is Explore.
          - name: Apply or reflect on new understanding
            definition: Shows how the writer's thinking has shifted, or carries the idea into other settings.
            exclusion: Saying that one has learned something, with no reflection on it, is Share.
