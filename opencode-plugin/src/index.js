import { server } from "./v1.js"
import { setup } from "./v2.js"

export default { id: "pawl", server, setup }
