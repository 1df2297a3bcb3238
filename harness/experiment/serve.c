#include "harness/experiment/serve.h"

#include <string.h>

#include "harness/base/program.h"

static void start(struct experiment *experiment, struct mailbox *mailbox, struct live_trial *trial)
{
    experiment->steps_per_ns = mailbox->steps_per_ns;
    struct trial_request request =
        experiment_trial_request(experiment, mailbox->index, mailbox->round);
    request.takes_turns = true;
    request.inspects = false;
    trial_free(trial);
    trial_start(trial, &request, NULL, NULL);
    int fewest = (request.runs + MOST_RUNS_A_TURN - 1) / MOST_RUNS_A_TURN;
    int wish = trial->paused ? trial_turns(trial) : 1;
    mailbox->turns = wish > fewest ? wish : fewest;
}

int serve(struct experiment *experiment, struct mailbox *mailbox)
{
    struct live_trial trial = {0};
    interrupts_hold();
    while (!trial.interrupted && (child_pause(&mailbox->link), mailbox->command != SERVE_END)) {
        int first = mailbox->command == SERVE_TURN && trial.paused ? trial.report->trial.runs : 0;
        if (mailbox->command == SERVE_START && mailbox->index < experiment->results.count)
            start(experiment, mailbox, &trial);
        else if (trial.paused)
            trial_take_turn(&trial, mailbox->turns);
        else
            break;
        const struct trial_report *report = trial.report;
        mailbox->paused = trial.paused;
        mailbox->status = !trial.paused && !report->finished ? CASE_FAILED
                          : *report->fault                   ? CASE_WRONG
                                                             : CASE_OK;
        snprintf(mailbox->reason, sizeof mailbox->reason, "%s", report->fault);
        for (mailbox->runs = 0; first < report->trial.runs && mailbox->runs < MOST_RUNS_A_TURN;)
            mailbox->wall_ns[mailbox->runs++] = sample_time(&report->samples[first++]);
    }
    trial_free(&trial);
    return mailbox->command == SERVE_END ? EXIT_GOOD : EXIT_UNFINISHED;
}
