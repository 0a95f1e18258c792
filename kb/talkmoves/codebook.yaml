name: TalkMoves
description: >-
  What teachers and students do with each sentence of a mathematics lesson: six teacher moves and four
  student moves, in the three families of accountable talk.
credit: >-
  The scheme is the TalkMoves team's (Suresh, Jacobs, Harty, Perkoff, Martin and Sumner, LREC 2022), and rests on
  the accountable talk theory of Michaels, O'Connor and Resnick. The wording of the definitions is Tercet's.
  The examples, in every language, are model-written and model-labelled; none comes from the TalkMoves corpus.
dimensions:
  - name: Talk move
    instructions: >-
      Give each sentence one code, and read the turns before it first. A teacher's sentence is a move when it
      invites students to respond, whether or not they do, or takes up what a student has said. A student's
      sentence is a move when it offers mathematics, asks for help with it or responds to a classmate.
      All else is None, which is the commonest code.
    # The TalkMoves workbooks put 7 in the teacher column of a student's row that the teacher then repeats.
    not_labels: {teacher: [7]}
    codes:
      - name: Keeping Everyone Together
        family: Learning Community
        roles: [teacher]
        key: "1"
        definition: >-
          The teacher keeps the class listening and taking part: calls on someone, hands out turns, asks a
          yes-or-no question, checks that students are following or on task, ends a statement with a tag such as
          "right?", or has students read aloud, chant or say back what was said.
        exclusions:
          - A yes-or-no question about a classmate's idea is Getting Students to Relate.
          - A question that wants a number, a term or a method is Pressing for Accuracy.
          - '"Okay?" or "Right?" with nothing else in the sentence is None.'
        aliases: [Keep Everyone Together, Keeping Together]
        numbers: {teacher: [2]}
      - name: Getting Students to Relate
        family: Learning Community
        roles: [teacher]
        key: "2"
        definition: >-
          The teacher asks students to do something with a classmate's idea or work: judge it, take a side,
          extend it, explain it or set it beside their own.
        exclusions:
          - Asking only whether students heard a classmate, or to say the words again, is Keeping Everyone Together.
          - Asking students to justify an idea of their own is Pressing for Reasoning.
        aliases: [Getting Students to Relate to Another's Ideas, Getting Ss to Relate]
        numbers: {teacher: [3]}
      - name: Restating
        family: Learning Community
        roles: [teacher]
        key: "3"
        definition: The teacher echoes a student's words, or some of them, exactly as they were said.
        exclusions:
          - One added or altered word makes it Revoicing.
          - Teachers who repeat their own words are not restating.
        aliases: [Restate]
        numbers: {teacher: [4]}
      - name: Pressing for Accuracy
        family: Content Knowledge
        roles: [teacher]
        key: "4"
        definition: >-
          The teacher asks for a piece of mathematics: a result, a next step, an account of the method used,
          the proper term, what a number or symbol stands for, or work shown to the class.
        exclusions:
          - Asking why, or how ideas or representations connect, is Pressing for Reasoning.
          - A question answered by yes or no is Keeping Everyone Together.
          - Telling students to write on their own paper is None.
        aliases: [Press for Accuracy]
        numbers: {teacher: [8]}
      - name: Revoicing
        family: Rigorous Thinking
        roles: [teacher]
        key: "5"
        definition: >-
          The teacher says a student's contribution back with a change: rephrased, extended, made more precise,
          corrected or translated.
        exclusions:
          - An echo with nothing added or altered is Restating.
          - Praise or explanation that carries none of the student's contribution is None.
        aliases: [Revoice]
        numbers: {teacher: [5]}
      - name: Pressing for Reasoning
        family: Rigorous Thinking
        roles: [teacher]
        key: "6"
        definition: >-
          The teacher asks for the thinking behind an answer or a choice: a reason, evidence, a link between two
          ideas, or how one representation shows up in another.
        exclusions:
          - Asking which steps were taken, and not why, is Pressing for Accuracy.
          - Asking students to account for a classmate's thinking is Getting Students to Relate.
        aliases: [Press for Reasoning]
        numbers: {teacher: [9]}
      - name: Relating to Another Student
        family: Learning Community
        roles: [student]
        key: r
        definition: >-
          A student responds to a classmate's mathematics: agrees, objects, comments, finishes or echoes the
          sentence, gives a rival answer, answers the classmate's question or asks a peer to check some work.
        exclusions:
          - Contradicting the teacher is Making a Claim.
          - Chat between students that has no bearing on the task is None.
        aliases: [Relating to Another S]
        numbers: {student: [2]}
      - name: Asking for More Information
        family: Learning Community
        roles: [student]
        key: a
        definition: A student asks a question about the mathematics, asks for help or says that they are lost.
        exclusions:
          - An answer that is merely offered in a questioning tone is Making a Claim.
          - Questions about materials, the timetable or permission are None.
        aliases: [Asking for Information, Asking for More Info]
        numbers: {student: [3]}
      - name: Making a Claim
        family: Content Knowledge
        roles: [student]
        key: m
        definition: >-
          A student puts forward some mathematics and gives no grounds: an answer, a fact, an equation, what a
          symbol means, a single step, or a correction of themselves or the teacher.
        exclusions:
          - With a reason or a chain of steps it is Providing Evidence.
          - Echoing or countering a classmate's answer is Relating to Another Student.
          - A bare yes or no to the teacher is usually None.
        aliases: [Making Claim]
        numbers: {student: [4]}
      - name: Providing Evidence
        family: Rigorous Thinking
        roles: [student]
        key: v
        definition: >-
          A student shows their thinking: gives a reason, argues from a condition to its result, points out a
          pattern, links two representations or goes through several steps. Each sentence of such an account
          takes this code.
        exclusions:
          - An answer or one step with no grounds is Making a Claim.
        aliases:
          - Providing Evidence or Reasoning
          - Providing Evidence/Explaining Reasoning
          - Providing Evidence / Explaining Reasoning
          - Providing Evidence/Providing Reasoning
        numbers: {student: [5]}
      - name: None
        key: "0"
        colour: "#8a8f98"
        definition: >-
          No talk move. For teachers: directions, explanation, praise, fillers, talk with other adults and
          questions that have nothing to do with the mathematics. For students: acknowledgements, a bare yes or no,
          reading aloud, logistics and chat. Also any sentence too broken to make out.
        exclusions:
          - A teacher's statement that ends in a tag such as "right?" is Keeping Everyone Together.
          - A student's yes or no to a classmate's idea is Relating to Another Student.
        # Marking (teacher 6) is a move that the TalkMoves team retired.
        aliases: [No Talk Move, Marking]
        numbers: {teacher: [1, 6], student: [1]}
