#include "harness/experiment/serve.h"

#include <string.h>

#include "support/program.h"

static void start(struct experiment *experiment, struct mailbox *mailbox, struct live_trial *trial)
{
    experiment->steps_per_ns = mailbox->steps_per_ns;
    trial_free(trial);
    *trial = experiment_trial(experiment, mailbox->index, mailbox->round);
    trial->request.takes_turns = true;
    trial->request.gathers_facts = false;
    trial_start(trial);
    /* The times of a turn must fit in the mailbox. */
    int fewest = (trial->request.runs + MOST_RUNS_A_TURN - 1) / MOST_RUNS_A_TURN;
    mailbox->turns = trial->wanted_turns > fewest ? trial->wanted_turns : fewest;
}

/* Writes the trial's state in the mailbox, with its samples from number `first` onward. */
static void reply(struct mailbox *mailbox, const struct live_trial *trial, int first)
{
    const struct trial_report *report = trial->report;
    mailbox->paused = trial->state == TRIAL_PAUSED;
    mailbox->status = !mailbox->paused && !report->finished ? CASE_FAILED
                      : *report->fault                      ? CASE_WRONG
                                                            : CASE_OK;
    snprintf(mailbox->reason, sizeof mailbox->reason, "%s", report->fault);
    for (mailbox->runs = 0; first < report->trial.runs && mailbox->runs < MOST_RUNS_A_TURN;)
        mailbox->wall_ns[mailbox->runs++] = sample_time(&report->samples[first++]);
}

int serve(struct experiment *experiment, struct mailbox *mailbox)
{
    struct live_trial trial = {0};
    interrupts_hold();
    for (int turn = 0; trial.state != TRIAL_INTERRUPTED;) {
        child_pause(&mailbox->link);
        int earlier_runs = 0;
        if (mailbox->command == SERVE_START && mailbox->index < experiment->results.count) {
            start(experiment, mailbox, &trial);
            turn = 0;
        } else if (mailbox->command == SERVE_TURN && trial.state == TRIAL_PAUSED) {
            earlier_runs = trial.report->trial.runs;
            trial_take_turn(&trial, (struct trial_turn){
                                        .number = turn, .done = turn + 1, .total = mailbox->turns});
            turn++;
        } else {
            break;
        }
        reply(mailbox, &trial, earlier_runs);
    }
    trial_free(&trial);
    return mailbox->command == SERVE_END ? EXIT_GOOD : EXIT_UNFINISHED;
}
