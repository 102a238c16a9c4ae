-- For wrk: sends the lines of a file in turn, and counts the replies that are real successes.
-- Arguments: the file, text that each reply must hold, and GET if the lines are paths or POST if they are bodies.

local threads, requests, turn, expected = {}, {}, 0, nil
good, bad, example = 0, 0, ""

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for line in io.lines(args[1]) do
    if args[3] == "GET" then
      table.insert(requests, wrk.format("GET", line))
    else
      table.insert(requests, wrk.format("POST", nil, nil, line))
    end
  end
  expected = args[2]
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, _, body)
  body = body or ""
  if status == 200 and body:find(expected, 1, true) and not body:find('"isError":true', 1, true) then
    good = good + 1
  else
    bad, example = bad + 1, status .. " " .. body:sub(1, 300):gsub("%s+", " ")
  end
end

function done(summary)
  local thread, errors = threads[1], summary.errors
  local failed = thread:get("bad") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format("counted %d %d %d %s", thread:get("good"), failed, summary.duration, thread:get("example")))
end
