-- wrk's script. Its argument is a plan from traffic.py: a token, a run whose median is to be
-- numbered, and then lines of "GET path" or "POST workload-digest", which are sent in turn.
local token, template
local steps, sent = {}, 0
statuses = {}

function init(arguments)
    local lines = io.lines(arguments[1])
    token, template = lines(), lines()
    for line in lines do
        local method, value = line:match("(%S+) (.*)")
        local ready = method == "GET" and wrk.format("GET", value, { ["Accept-Encoding"] = "gzip" })
        steps[#steps + 1] = { ready = ready, workload = value }
    end
    if arguments[2] ~= "count" then
        response = nil -- so that wrk need not keep the replies
    end
end

function request()
    sent = sent + 1
    local step = steps[sent % #steps + 1]
    return step.ready
        or wrk.format(
            "POST",
            "/api/v1/entries",
            { Authorization = "Bearer " .. token },
            template:format(step.workload, sent)
        )
end

function response(status)
    statuses[status] = (statuses[status] or 0) + 1
end

local worker
function setup(thread)
    worker = thread
end

function done(summary, latency)
    local errors, counts = summary.errors, worker:get("statuses")
    local pressed = (counts[429] or 0) + (counts[503] or 0)
    print(
        ('{"rate": %f, "requests": %d, "median_ms": %f, "p99_ms": %f, "pressed": %d, "errors": %d}'):format(
            summary.requests / summary.duration * 1e6,
            summary.requests,
            latency:percentile(50) / 1000,
            latency:percentile(99) / 1000,
            pressed,
            errors.connect + errors.read + errors.write + errors.timeout + errors.status - pressed
        )
    )
end
