-- What each model's replies have shown of its thinking. Estimates and token limits start from it.
CREATE TABLE model_thinking (
    model TEXT NOT NULL,
    -- Empty where none was set.
    reasoning_effort TEXT NOT NULL,
    -- Those that it finished, and the tokens that it thought for in them all.
    replies BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    needed_limit BIGINT NOT NULL,
    PRIMARY KEY (model, reasoning_effort)
);

-- JSON: the served model's name, the temperatures and the refused parameters. Set when the run finishes.
ALTER TABLE runs ADD COLUMN model_use TEXT NOT NULL DEFAULT '{}';
