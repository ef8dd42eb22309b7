-- Sends the requests of a file in turn: METHOD, PATH and BODY on each line, separated by tabs.
-- NEW in a path is a fresh id. OLD is the id that was fresh `lag` ids ago, and so has been answered.
-- luacheck: globals wrk init request done

local requests, at, serial, lag = {}, 0, 0, 0

function init(args)
    serial, lag = tonumber(args[2]), tonumber(args[3])
    wrk.headers["Content-Type"] = "application/json"
    for line in io.lines(args[1]) do
        local method, path, body = line:match("([^\t]*)\t([^\t]*)\t(.*)")
        local entry = { method = method, path = path, body = body ~= "" and body or nil }
        entry.prefix, entry.age = path:match("(.*)(NEW)$")
        if not entry.prefix then
            entry.prefix, entry.age = path:match("(.*)(OLD)$")
        end
        entry.text = not entry.prefix and wrk.format(method, path, nil, entry.body)
        requests[#requests + 1] = entry
    end
end

function request()
    at = at % #requests + 1
    local entry = requests[at]
    if entry.text then
        return entry.text
    end
    serial = entry.age == "NEW" and serial + 1 or serial
    local id = string.format("%012d", entry.age == "NEW" and serial or serial - lag)
    return wrk.format(entry.method, entry.prefix .. id, nil, entry.body)
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format("RESULT %f %f %f %f %d", summary.requests / summary.duration * 1e6,
        latency:percentile(50) / 1000, latency:percentile(99) / 1000, errors.status / math.max(1, summary.requests),
        errors.connect + errors.read + errors.write + errors.timeout))
end
