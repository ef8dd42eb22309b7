-- Refuses a GPU or TPU job that Berth says could never run, and tells the user why.
-- Any other answer, no answer, or a fault in this script lets the job through.

local SETTINGS_FILE = (debug.getinfo(1, "S").source:match("^@(.*/)") or "/etc/slurm/") .. "berth.conf"

-- Slurm 22.05 gives scripts no name for "Invalid generic resource specification", and nil would accept the job.
local INVALID_GRES = slurm.ESLURM_INVALID_GRES or 2072

-- Every submit waits while one asks, so after a silence Berth is left alone for this long.
local QUIET_SECONDS = 30
local quiet_until = 0

local DEVICES = { gpu = true, tpu = true }
local COUNTS = {
    tres_per_node = "perNode",
    tres_per_task = "perTask",
    tres_per_socket = "perSocket",
    tres_per_job = "perJob",
}

-- Slurm marks an unset number with a value near the top of its width.
local UNSET_16, UNSET_32, UNSET_64 = 0xfffe, 0xfffffffe, 2 ^ 63

local function given(number, unset)
    return number and number > 0 and number < unset and number or nil
end

local function read_settings()
    local settings = {}
    for line in io.lines(SETTINGS_FILE) do
        local key, value = line:gsub("#.*", ""):match("([%w_]+)%s*=%s*(.-)%s*$")
        if key and value ~= "" then
            settings[key:upper()] = value
        end
    end
    return settings
end

local function json(value)
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
    elseif type(value) == "number" then
        return ("%.0f"):format(value)
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local parts = {}
    for key, item in pairs(value) do
        parts[#parts + 1] = (#value > 0 and "" or json(key) .. ":") .. json(item)
    end
    return (#value > 0 and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local function json_field(document, name)
    local plain = document:gsub("\\(.)", { ['"'] = "'", ["\\"] = "/" })
    return plain:match('"' .. name .. '"%s*:%s*"([^"]*)"')
end

local function shell_word(text)
    return "'" .. text:gsub("'", "'\\''") .. "'"
end

-- Items are gres:gpu:a100:2 in Slurm 22.05, and gres/gpu:a100:2 or gres/gpu:a100=2 later; type and count are optional.
local function parse_tres(item)
    local name, rest = item:gsub("^gres[:/]", ""):match("^([^:=]*)(.*)$")
    local kind, count = rest:match("^(.-)[:=](%d+)$")
    kind = (kind or rest):sub(2)
    return name:lower(), kind ~= "" and kind or nil, tonumber(count or 1)
end

local function entry_for(resources, name, kind)
    for _, entry in ipairs(resources) do
        if entry.name == name and entry.type == kind then
            return entry
        end
    end
    resources[#resources + 1] = { name = name, type = kind }
    return resources[#resources]
end

local function resources_of(job)
    local resources = {}
    for field, per in pairs(COUNTS) do
        for item in (job[field] or ""):gmatch("[^,]+") do
            local name, kind, count = parse_tres(item)
            if DEVICES[name] and count > 0 then
                entry_for(resources, name, kind)[per] = count
            end
        end
    end
    return resources
end

local function partition_of(job, partitions)
    for name, partition in pairs(partitions) do
        if name == job.partition or (not job.partition and partition.flag_default == 1) then
            return name, partition
        end
    end
    return nil, {}
end

local function request_of(job, partitions)
    local resources = resources_of(job)
    if #resources == 0 or job.overcommit == 1 then
        return nil
    end
    local partition_name, partition = partition_of(job, partitions)
    local request = {
        resources = resources,
        minNodes = given(job.min_nodes, UNSET_32),
        maxNodes = given(job.max_nodes, UNSET_32) or (partition.max_nodes == 1 and 1 or nil),
        tasks = given(job.num_tasks, UNSET_32),
        tasksPerNode = given(job.ntasks_per_node, UNSET_16),
        cpusPerTask = given(job.cpus_per_task, UNSET_16),
        memoryMibPerNode = given(job.pn_min_memory, UNSET_64),
        exclusive = job.shared == 0 or (partition.max_share or partition.max_oversubscribe) == 0,
        nodeLabels = partition_name and { ["slurm/partition." .. partition_name] = { "true" } },
        requiredNodes = job.req_nodes and job.req_nodes ~= "" and { job.req_nodes } or nil,
        excludedNodes = job.exc_nodes and job.exc_nodes ~= "" and { job.exc_nodes } or nil,
    }
    -- To Slurm a minimum alone is no maximum, and --gpus alone may spread over nodes; Berth must be told so.
    if not request.maxNodes then
        request.maxNodes = request.tasks or resources[1].perJob
        request.minNodes = request.minNodes or (request.maxNodes and 1)
    end
    return request
end

-- The token goes through a pipe, so that it never shows among a process's arguments.
local function ask(settings, request)
    local header = settings.BERTH_TOKEN_FILE
        and ("printf 'Authorization: Bearer %%s' \"$(cat %s)\""):format(shell_word(settings.BERTH_TOKEN_FILE))
        or ":"
    local curl = assert(io.popen(table.concat({
        header, "| curl --disable --silent --header @- --header 'Content-Type: application/json'",
        "--max-time", shell_word(settings.BERTH_TIMEOUT_SECONDS or "1"),
        "--write-out '\\n%{http_code}' --data-raw", shell_word(json({ request = request })),
        "--url", shell_word(settings.BERTH_URL:gsub("/+$", "") .. "/placements"),
    }, " ")))
    local answer = curl:read("*a") or ""
    curl:close()
    return tonumber(answer:match("(%d+)$")) or 0, answer
end

local function refusal_of(job, partitions)
    local settings = read_settings()
    local enforcing = (settings.BERTH_SHADOW or "true"):lower() == "false"
    local request = enforcing and os.time() >= quiet_until and request_of(job, partitions)
    if not request then
        return nil
    end
    local status, answer = ask(settings, request)
    local reason, detail = json_field(answer, "reason"), json_field(answer, "detail")
    if status == 422 and reason and detail then
        return ("Berth: %s: %s"):format(reason, detail)
    elseif status == 0 or status >= 500 then
        quiet_until = os.time() + QUIET_SECONDS
        slurm.log_info("berth: no answer (status %d); accepting all jobs for %d s", status, QUIET_SECONDS)
    elseif status ~= 200 and status ~= 409 then
        slurm.log_info("berth: accepting a job unchecked after status %d: %s", status, detail or "")
    end
    return nil
end

local function judge(job, partitions)
    local ran, refusal = pcall(refusal_of, job, partitions)
    if not ran then
        slurm.log_info("berth: accepting a job unchecked: %s", tostring(refusal))
    elseif refusal then
        slurm.log_user("%s", refusal)
        return INVALID_GRES
    end
    return slurm.SUCCESS
end

function slurm_job_submit(job_desc, part_list)
    return judge(job_desc, part_list)
end

-- An update holds only the fields that change, and the job's record shows no task counts: what rests on them passes.
function slurm_job_modify(job_desc, job_rec, part_list)
    local changed = given(job_desc.min_nodes, UNSET_32) ~= nil
    local nodes = changed and job_desc or job_rec
    local job = {
        min_nodes = nodes.min_nodes,
        max_nodes = nodes.max_nodes,
        partition = job_desc.partition or job_rec.partition,
        shared = job_desc.shared,
    }
    for field in pairs(COUNTS) do
        changed = changed or job_desc[field] ~= nil
        job[field] = job_desc[field] or job_rec[field]
    end
    return changed and not job.tres_per_task and judge(job, part_list) or slurm.SUCCESS
end

return slurm.SUCCESS
